"""Words after a drug's name that leave its concept unchanged: "naproxen sodium", "naproxen tablets"."""

from facetry.text.word_lists import parse_word_set

DRUG_SALTS = parse_word_set(
    """acetate besylate bromide calcium carbonate chloride citrate decanoate fumarate hydrochloride maleate
    mesylate phosphate potassium sodium succinate sulfate tartrate"""
)
DOSAGE_FORMS = parse_word_set(
    """capsule cream drop gel infusion injection lozenge monotherapy ointment patch pill spray suppository
    suspension tablet therapy treatment"""
)
DRUG_FORM_WORDS = DRUG_SALTS | DOSAGE_FORMS
