"""The nouns that name measurable properties, and the properties that have conventional names and symbols."""

# Units that stand for dimensions, and the nouns that can have those. "1" is a pure number, "*" is any
# dimension, and "not" is any other. A noun after "+" is no property without a modifier.
PROPERTY_NOUNS = """
K, eV: temperature
K: +point
kg, eV, kg/h₁₀₀: mass
kg, kg/mol: weight, birthweight
m, m/h₁₀₀, rad: size, radius, diameter, distance, separation, length, extent, offset, seeing
m, m/h₁₀₀: thickness, height, altitude, wavelength, spacing, pitch, elevation, circumference, roughness
m, m/h₁₀₀: aperture, baseline, waist, +axis, displacement, periodicity
m, 1, mag: depth
m, rad, eV, Hz, m/s, s, K: width, linewidth, bandwidth, FWHM
s: age, lifetime, half-life, duration, timescale, time, delay, latency, follow-up, stay, lag, lifespan
s, m: period
s: cadence, jitter
s, 1: survival
Hz, 1, eV: frequency
eV, eV/mol, eV/m: energy, enthalpy, barrier, bandgap
eV, K, Hz, m: gap, splitting
eV, kg m/s: momentum
m/s, 1: velocity, speed
m/s, 1, s/m^2: dispersion
m/s^2: acceleration
m/s^2, 1: gravity
W, m^-2, m^-2 s^-1: luminosity
W, 1: power
T, V/m: +field
Pa: pressure, stress, hardness
Pa, mag: modulus
V: voltage, potential, overpotential
A: current
N: force
rad: angle, inclination, obliquity, parallax, latitude, longitude
m^2, rad^2: area, +section
m^3: volume
mag, 1: magnitude, extinction, reddening
1, mag: color, colour
1, Zsun: metallicity
1, kg/kg: abundance
1: redshift, eccentricity, efficiency, fidelity, probability, fraction, prevalence, specificity, albedo
1: exponent, magnification, transmittance, reflectance, reflectivity, purity, porosity, humidity, pH, spin
1: mortality, percentage, proportion, odds, risk, ellipticity, visibility, polarization, strain, cooperativity
1: infidelity, coverage, speedup, F1-score, magnetoresistance, variability
1: Q-factor, R-factor, g-factor, finesse, bioavailability
1: absorptance, emissivity, completeness, contrast, saturation, recall
σ: significance
1, kg/kg: +ratio, +factor, +number, +score, +degree, yield
1, s^-1: incidence
Ω, K/W: resistance
Ω m: resistivity
S, W/K: conductance
S/m, S, W/m/K: conductivity
m^2/V/s: mobility
not 1, s, m, K: dose, dosage, intake, capacity
not 1, s, m, kg, rad: flux, fluence, responsivity, detectivity, brightness, clearance, magnetization
not 1, s, m, kg, rad: viscosity, capacitance, +moment
not s, m, kg, K, rad, eV: density, concentration, intensity, +rate
*: amplitude, sensitivity, resolution, accuracy, susceptibility
*: entropy, opacity, stiffness, diffusivity, permittivity, permeability, salinity, solubility, irradiance
*: noise, attenuation, broadening, damping, squeezing, bias, MAE, RMSE, footprint, consumption, rejection
*: uncertainty, precision, error, scatter, deviation, gain, loss, slope, gradient, cost, throughput
*: +constant, +parameter, +coefficient, +index, +level, +content
*: +strength, +threshold, +coupling, +scale, +count, +charge, +tension, +exposure, +measure
*: +difference, +change, +increase, +decrease, +reduction, +shift, +improvement, +enhancement, +excess
"""

# Name | the unit of a number without one | other names | symbols, as `normalize_symbol` writes them
NAMED_PROPERTIES = """
Hubble constant | km/s/Mpc | Hubble-Lemaître constant, local expansion rate | H0, Ho
critical temperature | K | superconducting transition temperature, superconducting critical temperature, \
superconducting temperature, critical transition temperature, \
superconductivity transition temperature | Tc, Tc0, Tconset, Tczero
Curie temperature | K | Curie point | TC
Néel temperature | K | Neel temperature, Neél temperature | TN
effective temperature | K | | Teff, teff
equilibrium temperature | K | | Teq
melting point | K | melting temperature |
temperature | K | | T
redshift | | | z, zs, zspec, zsp, zphot, zph, zabs, zem
mass | kg | | M, m, Msini, msini, Mpsini
stellar mass | M☉ | | M*, Mstar, Mstellar, Mstars, Mbigstar
black hole mass | M☉ | BH mass | MBH, Mbh, M•, M∙
halo mass | M☉ | | Mh, Mhalo
virial mass | M☉ | | Mvir
radius | m | | R, r
effective radius | kpc | half-light radius | Re, Reff, re, reff
semi-major axis | au | semimajor axis |
period | d | | P
orbital period | d | | Porb
rotation period | d | rotational period | Prot
luminosity | W | | L
bolometric luminosity | erg/s | | Lbol
X-ray luminosity | erg/s | | LX, Lx
star formation rate | M☉/yr | | SFR
mass-loss rate | M☉/yr | |
column density | cm^-2 | | NH, NHI
metallicity | | | [Fe/H], [M/H]
eccentricity | | | e
velocity dispersion | km/s | |
projected rotational velocity | km/s | | vsini, Vsini
dispersion measure | pc cm^-3 | | DM
equivalent width | Å | | EW
optical depth | | |
reddening | mag | colour excess, color excess | E(B-V)
matter density | | matter density parameter | Ωm, ΩM, Ωm0
tensor-to-scalar ratio | | |
signal-to-noise ratio | | | SNR, S/N
centre-of-mass energy | TeV | center-of-mass energy | √s, √sNN
integrated luminosity | fb^-1 | |
cross section | pb | |
branching fraction | | branching ratio |
energy | eV | | E
band gap | eV | bandgap, bandgap energy, band gap energy | Eg
magnetic field | T | magnetic field strength | B, H, μ0H
upper critical field | T | upper critical magnetic field | Hc2, Bc2, μ0Hc2
pressure | Pa | | P, p
wavelength | nm | | λ
frequency | Hz | | ν, f
quality factor | | Q factor, Q-factor |
thermal conductivity | W/m/K | |
figure of merit | | | ZT, zT
Reynolds number | | | Re
half-life | h | | t1/2, T1/2
dose | mg | dosage, dose level, dosage level |
sample size | | | n
p-value | | | p, P
odds ratio | | | OR, aOR, AOR, ORs
correlation coefficient | | correlation |
hazard ratio | | | HR, aHR, HRs
relative risk | | risk ratio | RR, aRR, RRs
area under the curve | | | AUC, AUROC
body mass index | kg/m^2 | | BMI
blood pressure | mmHg | | BP
heart rate | bpm | |
follow-up | months | follow-up period, follow-up time, follow-up duration |
"""

# Name | units, the usual one first | other names. "Level" or "concentration" can follow any name.
LABORATORY_TESTS = """
HbA1c | % | A1C, HbA₁c, Hb A1c, hemoglobin A1c, haemoglobin A1c, glycated hemoglobin, glycated haemoglobin, \
glycosylated hemoglobin, glycosylated haemoglobin
LDL cholesterol | mg/dL, mmol/L | LDL, LDL-C, low-density lipoprotein cholesterol
HDL cholesterol | mg/dL, mmol/L | HDL, HDL-C, high-density lipoprotein cholesterol
non-HDL cholesterol | mg/dL, mmol/L | non-HDL-C, non-high-density lipoprotein cholesterol
total cholesterol | mg/dL, mmol/L |
triglycerides | mg/dL, mmol/L | triglyceride
blood glucose | mg/dL, mmol/L | plasma glucose, serum glucose, fasting glucose, FPG
creatinine | mg/dL, mmol/L |
hemoglobin | g/dL, mmol/L | haemoglobin
C-reactive protein | mg/L | CRP, hsCRP, hs-CRP, high-sensitivity C-reactive protein
"""

# Words that keep their capital in a property's name.
EPONYMS = """Hubble Curie Néel Debye Fermi Higgs Reynolds Rayleigh Prandtl Mach Lorentz Eddington Einstein
Kondo Hall Seebeck Young's Zeeman Rabi Purcell Doppler Planck Alfvén Gilbert Rashba Chern Stokes Sérsic Landau
Compton Josephson Weiss Bohr Schottky Rossby Galactic Faraday Hamilton Pearson Spearman Cronbach's Majorana
Clifford Newtonian Raman Jeans Toomre Strouhal Nusselt Péclet Weber Knudsen Poisson's Cabibbo Weinberg"""

# The properties whose unit papers leave out, with that unit and the range of values that it is assumed for.
OMITTED_UNITS = {
    "Hubble constant": ("km/s/Mpc", 30, 99.9),
    "HbA1c": ("%", 3.5, 20),
    "age": ("years", 1, 110),
    "body mass index": ("kg/m²", 10, 70),
}
