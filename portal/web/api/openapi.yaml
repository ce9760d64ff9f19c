# Served as /api/openapi.json. tests/portal/web/test_openapi.py checks it against the routes and their answers.
# Give each required parameter and body an `example` that works on the sample: the test sends them.
openapi: 3.1.0
info:
  title: Facetry
  summary: Semantic faceted search for scientific papers.
  description: >-
    The API reads and never writes. It takes the same parameters as the pages. A restricted collection
    needs a token, a sign-in or an allowed network. A sentence that is withheld is null.
    Unknown parameters are ignored, and a blank one has its default.

security: [{}, {bearerToken: []}, {queryToken: []}]

paths:
  /api/openapi.json:
    get:
      operationId: description
      summary: This description.
      responses:
        "200":
          description: An OpenAPI document.
          content:
            application/json:
              schema: {type: object, required: [openapi, info, paths]}

  /api/{name}/search:
    get:
      operationId: search
      summary: One page of papers or sentences, with the facets of the whole result.
      parameters:
        # YAML cannot join lists, so the server flattens them: write `- *search` for these nine.
        - &search
          - $ref: "#/components/parameters/name"
          - $ref: "#/components/parameters/q"
          - $ref: "#/components/parameters/f"
          - $ref: "#/components/parameters/or"
          - $ref: "#/components/parameters/not"
          - $ref: "#/components/parameters/meaning"
          - $ref: "#/components/parameters/synonyms"
          - $ref: "#/components/parameters/narrower"
          - $ref: "#/components/parameters/match"
        - $ref: "#/components/parameters/facets"
        - $ref: "#/components/parameters/anchor"
        - $ref: "#/components/parameters/view"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/engine"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Results"}
        <<: &error_responses
          "400": {$ref: "#/components/responses/Refused"}
          "401": {$ref: "#/components/responses/Unauthorized"}
          "404": {$ref: "#/components/responses/NotFound"}
          "431": &headers_too_large {description: The address and headers are longer than 256 KB., content: {text/plain: {}}}
          "503": {$ref: "#/components/responses/Unavailable"}

  /api/{name}/thread:
    get:
      operationId: thread
      summary: The typical terms and sentences of each move in the result, and its rising terms.
      parameters: [*search]
      responses:
        "200":
          description: The research thread.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Thread"}
        <<: *error_responses

  /api/{name}/summary:
    get:
      operationId: summary
      summary: A concept's relation graph and cited sentences, from the papers that the search finds.
      parameters:
        - *search
        - name: concept
          in: query
          required: true
          description: A concept or a term, by its name, a synonym or its id.
          schema: {type: string, maxLength: 1000}
          example: dark matter
        - {name: length, in: query, schema: {type: integer, minimum: 1, maximum: 30, default: 8}}
        - name: viewpoint
          in: query
          schema: {enum: [definition, occurrence, causes, effects, measurement, treatment, adverse]}
        - {name: since, in: query, description: Replaces the filters on the year., schema: {type: integer}}
      responses:
        "200":
          description: The summary.
          content:
            application/json:
              schema:
                type: object
                required: [concept, label, papers, truncated, note, sentences, relations, disagreements, viewpoints]
                properties:
                  concept: {type: string, description: Its key.}
                  label: {type: string}
                  papers: {type: integer, description: The papers that state something about it.}
                  truncated: {type: boolean, description: There are more statements than were read.}
                  note: {type: [string, "null"], description: Set when there is little evidence.}
                  viewpoints: {type: object, description: The heading of each viewpoint that has content.}
                  disagreements:
                    type: array
                    items:
                      type: object
                      required: [subject, object, sides]
                      properties:
                        sides: {type: array, items: {type: object, required: [finding, papers, url, example]}}
                  relations: &summary_relations
                    type: array
                    items:
                      type: object
                      required: [subject, predicate, object, label, papers, aspect, core, url]
                      properties:
                        papers: {type: integer}
                        core: {type: boolean, description: The concept is one of its ends.}
                        disputed: {type: boolean, description: Its ends are those of one of the `disagreements`.}
                        url: {type: string, description: The search whose `total` is `papers`.}
                  sentences:
                    type: array
                    items:
                      type: object
                      required: [text, paperId, title, year, order, aspect, abbreviations, relations]
                      properties:
                        text: {type: [string, "null"]}
                        paperId: {type: string}
                        abbreviations: {type: object, additionalProperties: {type: string}}
                        relations: *summary_relations
        <<: *error_responses

  /api/{name}/findings:
    get:
      operationId: findings
      summary: The search's papers, sorted by the effect of one thing on another that each reports.
      description: It counts papers and weighs no evidence. Without `limit` or `page`, every paper is listed.
      parameters:
        - *search
        - name: subject
          in: query
          required: true
          description: A name or free wording, such as a trial's intervention.
          schema: &wording {type: string, maxLength: 500}
          example: dark matter
        - {name: object, in: query, required: true, description: The outcome., schema: *wording, example: halo}
        - {name: comparator, in: query, description: What the subject is compared with., schema: *wording}
        - name: finding
          in: query
          description: List only the papers with this finding. The counts stay the same.
          schema: &finding {enum: [increase, decrease, no_effect, association, mixed, investigated]}
      responses:
        "200":
          description: The counts and the papers.
          content:
            application/json:
              schema:
                type: object
                required: [subject, object, comparator, counts, urls, total, papers, notices, caveat]
                properties:
                  counts: {type: object, description: Papers by finding., additionalProperties: {type: integer}}
                  urls: {type: object, description: "By finding, the request whose `total` is its count."}
                  total: {type: integer}
                  notices: {$ref: "#/components/schemas/Strings"}
                  papers:
                    type: array
                    items:
                      type: object
                      required: [id, finding, sentence, orders, study, size, year, title, doi, partial]
                      properties:
                        finding: *finding
                        sentence: {type: [string, "null"], description: Null if abstracts are withheld.}
                        orders: {type: array, items: {type: integer}, description: "Its number; the title is 0."}
                        study: {type: [string, "null"]}
                        size: {type: [integer, "null"], description: The number of participants.}
                        year: {type: [integer, "null"]}
                        partial: {type: boolean, description: The paper has only part of the wording.}
        <<: *error_responses

  /api/{name}/passages:
    get:
      operationId: passages
      summary: The passages that best answer a question, under the filters. `q` is read as plain words.
      parameters:
        - *search
        - $ref: "#/components/parameters/limit"
        - name: expand
          in: query
          description: Add terms from the first results, and search again.
          schema: {type: boolean, default: true}
        - name: drop
          in: query
          description: Keys from `expansion`, or words from `feedback`, that must not be added.
          schema: {type: array, maxItems: 60, items: {type: string, maxLength: 1000}}
      responses:
        "200":
          description: The passages, the best first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Passages"}
        <<: *error_responses

  /api/{name}/facet/{facet}:
    get:
      operationId: facet
      summary: A facet's longer list for a search, or its values that hold some text.
      parameters:
        - *search
        - $ref: "#/components/parameters/anchor"
        - $ref: "#/components/parameters/order"
        - {name: facet, in: path, required: true, schema: {type: string}, example: author}
        - {name: contains, in: query, schema: {type: string, maxLength: 200}}
        - name: long
          in: query
          description: Give up to 1,000 values instead of 100.
          schema: {type: boolean, default: false}
        - name: alternatives
          in: query
          description: Leave aside what the search requires of this facet, to find values for `or`.
          schema: {type: boolean, default: false}
      responses:
        "200":
          description: The values, the commonest first; years, the newest first.
          content:
            application/json:
              schema:
                type: object
                required: [facet, values, truncated]
                properties:
                  facet: {type: string}
                  values: {type: array, items: {$ref: "#/components/schemas/FacetValue"}}
                  truncated: {type: boolean}
        <<: *error_responses

  /api/{name}/suggest:
    get:
      operationId: suggest
      summary: Concepts and terms that complete the end of a query.
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: q, in: query, schema: {type: string, maxLength: 1000}, example: dark m}
        - name: counts
          in: query
          description: With `false` the answer is faster, and `papers` can be null.
          schema: {type: boolean, default: true}
      responses:
        "200":
          description: Up to eight, the likeliest first.
          content:
            application/json:
              schema:
                type: object
                required: [suggestions]
                properties:
                  suggestions:
                    type: array
                    items:
                      type: object
                      required: [key, label, papers, inOntology, category, query]
                      properties:
                        key: {type: string}
                        label: {type: string}
                        papers: {type: [integer, "null"], minimum: 0}
                        inOntology: {type: boolean}
                        category: {type: string}
                        query: {type: string, description: "The whole query, completed."}
        <<: *error_responses

  /api/{name}/paper/{identifier}:
    get:
      operationId: paper
      summary: One paper with its annotation, and papers like it.
      parameters:
        - $ref: "#/components/parameters/name"
        - name: identifier
          in: path
          required: true
          description: Its id, a former id, or its DOI, arXiv id or PubMed id.
          schema: {type: string}
          example: sample-015
      responses:
        "200":
          description: The paper.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Paper"
                required: [sentences, objects, relations, similar]
                properties:
                  sentences:
                    description: The abstract's; none if the collection does not give abstracts away.
                    type: array
                    items:
                      type: object
                      required: [text, move]
                      properties: {text: {type: string}, move: {$ref: "#/components/schemas/Move"}}
                  objects:
                    description: The weightiest first.
                    type: array
                    items: {type: object, required: [key, name, concept, weight]}
                  relations:
                    type: array
                    items: {type: object, required: [subject, predicate, object, type, semantic, negated]}
                  similar:
                    type: array
                    items: {type: object, required: [id, title, retracted, shared]}
        <<: *error_responses

  /api/{name}/quantities:
    get:
      operationId: quantities
      summary: The values that the papers of a search report for a property, all in one unit.
      parameters:
        - *search
        - name: property
          in: query
          required: true
          description: A name or a symbol.
          schema: {type: string, maxLength: 200}
          example: redshift
        - {name: min, in: query, description: "A number, in `unit`.", schema: {type: string, maxLength: 200}}
        - {name: max, in: query, description: "A number, in `unit`.", schema: {type: string, maxLength: 200}}
        - {name: unit, in: query, description: By default the papers' usual one. `1` is no unit., schema: {type: string, maxLength: 200}}
        - {name: list, in: query, schema: {enum: [newest, highest, lowest], default: newest}}
        - {name: page, in: query, schema: {type: integer, minimum: 1, default: 1}}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 1000, default: 1000}}
      responses:
        "200":
          description: One page of values.
          content:
            application/json:
              schema:
                type: object
                required: [property, unit, total, papers, notices, otherUnits, values]
                properties:
                  property: {type: string, description: The name that the request was read as.}
                  unit: {type: string}
                  total: {type: integer, description: Values.}
                  papers: {type: integer}
                  notices: {type: array, items: {type: string}}
                  otherUnits:
                    type: array
                    description: The values that do not convert to `unit`.
                    items: {type: object, required: [unit, total], properties: {unit: {type: string}, total: {type: integer}}}
                  values:
                    type: array
                    items:
                      type: object
                      required: [paperId, title, year, doi, retracted, property, entity, kind, value, low, high, text, sentence]
                      properties:
                        paperId: {type: string}
                        title: {type: string}
                        year: {type: [integer, "null"]}
                        doi: {type: [string, "null"]}
                        retracted: {type: boolean}
                        property: {type: string, description: As specific as the paper names it.}
                        entity: {type: [string, "null"], description: The thing measured.}
                        kind: {enum: [value, range, lower bound, upper bound, excluded]}
                        value: {type: [number, "null"]}
                        low: {type: [number, "null"], description: "The lower end of the uncertainty, the range or the bound."}
                        high: {type: [number, "null"]}
                        text: {type: string, description: The quantity as written.}
                        sentence: {type: [string, "null"], description: Null if abstracts are withheld.}
        <<: *error_responses

  /api/{name}/evidence:
    get:
      operationId: evidence
      summary: The papers that bear on a guideline statement.
      parameters:
        - *search
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/limit"
        - {name: statement, in: query, required: true, schema: &long_text {type: string, maxLength: 100000}, example: Dark matter forms halos.}
        - {name: heading, in: query, schema: *long_text}
        - {name: section, in: query, description: The section's text., schema: *long_text}
        - name: neighbour
          in: query
          description: The section's other statements.
          schema: &string_list {type: array, maxItems: 1000, items: {type: string}}
        - {name: cited, in: query, description: Identifiers of the papers that it cites today., schema: *string_list}
        - {name: since, in: query, description: The first year., schema: {type: integer, minimum: 1000, maximum: 9999}}
        - {name: added, in: query, description: Only papers added since this date or time., schema: {type: string}}
        - {name: method, in: query, schema: {type: string, enum: [fusion, keyword, concept, relation], default: fusion}}
        - {name: drop, in: query, description: The `key` of a term or relation to leave out., schema: *string_list}
        - {name: relevant, in: query, description: Papers marked relevant., schema: &mark_list {type: array, maxItems: 100000, items: {type: string}}}
        - {name: irrelevant, in: query, description: Papers marked not relevant., schema: *mark_list}
        - {name: undated, in: query, description: Keep undated papers., schema: {type: boolean, default: true}}
        - {name: retracted, in: query, description: Keep retracted papers., schema: {type: boolean, default: false}}
        - {name: hints, in: query, description: Fill in `negates`., schema: {type: boolean, default: false}}
        - {name: embeddings, in: query, description: "Use them, if there are any.", schema: {type: boolean, default: true}}
        - {name: compare, in: query, description: Fill in `comparison`., schema: {type: boolean, default: false}}
      responses: &evidence
        "200":
          description: One page of candidates, without the cited and the marked papers.
          content:
            application/json:
              schema:
                type: object
                required: [total, papers, terms, relations, dropped, cited, pubmedQuery, notes, caveat, collection]
                properties:
                  total: {$ref: "#/components/schemas/Count", description: "Pages reach the first 10,000."}
                  undatedStart: {type: [integer, "null"], description: "If years are restricted, the index from which papers are undated."}
                  papers:
                    type: array
                    items:
                      $ref: "#/components/schemas/Paper"
                      required: [sentence, relation, names, study, negates, added]
                      properties:
                        sentence: {type: [object, "null"], required: [text, move, order, marks]}
                        relation: {type: [object, "null"], required: [label, subject, predicate, object, matches]}
                        names: {type: object, description: "Each term that it names, with its own name for that."}
                        study: {type: [string, "null"]}
                        finding: {type: [string, "null"], description: "Its finding on one of the statement's relations."}
                        negates: {type: [boolean, "null"], description: "A hint to check, and no verdict."}
                  terms: &labelled_keys {type: array, items: {type: object, required: [key, label]}}
                  relations: *labelled_keys
                  dropped: *labelled_keys
                  cited: {type: object, required: [found, lacking]}
                  pubmedQuery: {type: string}
                  comparison:
                    type: [array, "null"]
                    items: {type: object, required: [method, count, shared, only, recovered]}
                  notes: {$ref: "#/components/schemas/Strings"}
                  collection: {type: object, required: [name, papers, newest, lastAdded, generation, revision]}
                  repeat: {type: string, description: The parameters that repeat this search.}
                  rerun: {type: string, description: "The same, for the papers that are added later."}
        "413": {$ref: "#/components/responses/TooLarge"}
        <<: *error_responses
    post:
      operationId: evidenceForLongText
      summary: The same, with any of those parameters in the body.
      parameters: [$ref: "#/components/parameters/name"]
      requestBody:
        content:
          application/json: &statement
            schema: {type: object, required: [statement], properties: {statement: *long_text, cited: *string_list, relevant: *mark_list, irrelevant: *mark_list}}
            example: {statement: Dark matter forms halos., cited: [sample-016]}
          application/x-www-form-urlencoded: *statement
      responses: *evidence

  /{name}/export/{format}:
    get:
      operationId: export
      summary: The whole result, or some papers, as a file.
      parameters:
        - *search
        - &format
          name: format
          in: path
          required: true
          schema: {type: string, enum: [ris, bibtex, csl, csv, ttl]}
          example: ris
        - $ref: "#/components/parameters/view"
        - $ref: "#/components/parameters/sort"
        - name: id
          in: query
          description: Export these papers instead of the result.
          schema: &ids {type: array, maxItems: 10000, items: {type: string}}
      responses: &export_responses
        "200":
          description: The file, in UTF-8.
          headers:
            X-Total-Count: {description: How many papers it holds., schema: {type: integer}}
            X-Notice:
              description: A part of the request that was not used as written, percent-encoded. Up to five.
              schema: {type: string}
          content:
            application/x-research-info-systems: {}
            application/x-bibtex: {}
            application/vnd.citationstyles.csl+json: {}
            text/csv: {}
            text/turtle: {}
        <<: &error_pages
          "431": *headers_too_large
          4XX: {description: A page that says what is wrong with the request., content: {text/html: {}}}
          "503": {description: A page that says that Solr is not answering., content: {text/html: {}}}
    post:
      operationId: exportTicked
      summary: The same, for more ids than an address holds.
      parameters: [$ref: "#/components/parameters/name", *format]
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {type: object, properties: {id: *ids}}
            example: {id: [sample-001]}
      responses: *export_responses

  /{name}/feed:
    get:
      operationId: feed
      summary: The 100 papers that were last added to the result.
      parameters: [*search]
      responses:
        "200": {description: An Atom feed., content: {application/atom+xml: {}}}
        "304": {description: Unchanged since the ETag that was sent.}
        <<: *error_pages

components:
  securitySchemes:
    bearerToken: {type: http, scheme: bearer, description: "From /NAME/tokens or `facetry tokens create`."}
    queryToken: {type: apiKey, in: query, name: access_token, description: "The same token, for feed readers."}

  parameters:
    name:
      name: name
      in: path
      required: true
      description: The collection.
      schema: {type: string, pattern: "^[a-z0-9][a-z0-9_-]{0,39}$"}
      example: papers
    q:
      name: q
      in: query
      description: >-
        Words, phrases, operators and fields, up to 1,000 characters; or a PubMed or Ovid strategy or a list of
        identifiers. Without it, every paper.
      schema: {type: string, maxLength: 10000}
      example: dark matter
    f:
      name: f
      in: query
      description: Require each FACET:VALUE, with a facet's `value` as the search gave it.
      schema: &filters
        type: array
        maxItems: 30
        items: {type: string, maxLength: 1000, pattern: "^[A-Za-z]+:"}
      example: ["year:2020-2024"]
    or:
      name: or
      in: query
      description: Require one of the values given for the same facet.
      schema: *filters
    not:
      name: not
      in: query
      description: Exclude each FACET:VALUE.
      schema: *filters
    meaning:
      name: meaning
      in: query
      description: The `key` of the meaning to take for an ambiguous word.
      schema: {type: array, maxItems: 30, items: {type: string, maxLength: 1000}}
    synonyms:
      name: synonyms
      in: query
      description: Match a concept by any of its names.
      schema: {type: boolean, default: true}
    narrower:
      name: narrower
      in: query
      description: Also match narrower concepts.
      schema: {type: boolean, default: true}
    match:
      name: match
      in: query
      description: With `related`, the 200 best partial matches are in the result too.
      schema: {type: string, enum: [exact, related], default: exact}
    facets:
      name: facets
      in: query
      description: The facets to count, with commas between them, or `none`. By default all.
      schema: {type: string}
      example: year,study
    anchor:
      name: anchor
      in: query
      description: The `key` of the query's object that the facets are about; by default the first.
      schema: {type: string, maxLength: 1000}
    view:
      name: view
      in: query
      description: With `sentences`, the query and the filters must hold within one sentence.
      schema: {type: string, enum: [papers, sentences], default: papers}
    sort:
      name: sort
      in: query
      schema: {type: string, enum: [relevance, newest, oldest], default: relevance}
    order:
      name: order
      in: query
      description: Of the terms in facets.
      schema: {type: string, enum: [count, distinctive], default: count}
    engine:
      name: engine
      in: query
      description: "`intersect` gives the same answer the slow way, from each core's own rows."
      schema: {type: string, enum: [fast, intersect], default: fast}
    page:
      name: page
      in: query
      description: Pages reach the first 10,000 results.
      schema: {type: integer, minimum: 1, maximum: 10000, default: 1}
    limit:
      name: limit
      in: query
      schema: {type: integer, minimum: 0, maximum: 200, default: 20}

  responses:
    Refused:
      description: A parameter cannot be used as given, or is past a limit.
      content: &error
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {type: string, description: "What is wrong, and what to do."}
    Unauthorized:
      description: The collection is restricted, or the token is revoked or expired.
      content: *error
    NotFound:
      description: No collection, paper or concept has that name.
      content: *error
    TooLarge:
      description: The body is larger than 1 MB.
      content: *error
    Unavailable:
      description: Solr is not answering. Try again after `Retry-After` seconds.
      content: *error

  schemas:
    Count: {type: integer, minimum: 0}
    Strings: {type: array, items: {type: string}}
    Move:
      description: Null for text that is not English, or no part of the abstract's argument.
      enum: [title, background, objective, method, result, conclusion, null]
    Marks:
      description: Where the matches start and end in the text, in Unicode code points.
      type: array
      items: {type: array, minItems: 2, maxItems: 2, items: {type: integer}}
    Paper:
      description: Fields that are not required are left out when the record has none.
      type: object
      required: [id, title, authors, year, abstract, retracted]
      properties:
        id: {type: string}
        title: {type: string}
        authors:
          type: array
          items:
            type: object
            required: [family, given]
            properties: {family: {type: string}, given: {type: string}, suffix: {type: string}}
        year: {type: [integer, "null"]}
        date: {type: string, description: "2024, 2024-05 or 2024-05-17."}
        abstract: {type: [string, "null"], description: Null if the collection does not give abstracts away.}
        retracted: {type: boolean, description: Or withdrawn.}
        studyTypes: {type: array, items: {type: string}, description: Its values of the `study` filter.}
        studyInferred: {type: boolean, description: "They come from the text, as the record gives no design."}
        doi: {type: string}
        pmid: {type: string}
        pmcid: {type: string}
        arxiv: {type: string}
        oai: {type: string}
        url: {type: string}
        journal: {type: string}
        volume: {type: string}
        issue: {type: string}
        pages: {type: string}
        language: {type: string}
        keywords: {$ref: "#/components/schemas/Strings"}
        subjects: {$ref: "#/components/schemas/Strings"}
        publication_types: {$ref: "#/components/schemas/Strings"}
        subheadings: {$ref: "#/components/schemas/Strings", description: "Each with its subject: Asthma/therapy."}
        major_topics: {$ref: "#/components/schemas/Strings", description: Items of subjects and subheadings.}
        trial_numbers: {$ref: "#/components/schemas/Strings"}
        journal_reference: {type: string, description: "The citation as free text, as arXiv gives it."}
        amendments:
          type: array
          description: Notices published about the paper. The identifiers are the notice's own.
          items:
            type: object
            required: [kind]
            properties:
              kind: {enum: [erratum, expression of concern, retraction]}
              citation: {type: string}
              doi: {type: string}
              pmid: {type: string}
    Meaning:
      type: object
      required: [key, label, papers, inOntology]
      properties:
        key: {type: string}
        label: {type: string}
        papers: {$ref: "#/components/schemas/Count"}
        inOntology: {type: boolean}
    FacetValue:
      type: object
      required: [label, count, value, url]
      properties:
        label: {type: string}
        count: {$ref: "#/components/schemas/Count", description: The total after requiring this value.}
        value: {type: string, description: As a filter takes it.}
        url: {type: string, description: "The search, narrowed to this value."}
        sentences: {$ref: "#/components/schemas/Count", description: "Of a move: those that name the anchor."}
        parents: {$ref: "#/components/schemas/Strings", description: Of a second-level category.}
        subject: {type: string}
        predicate: {type: string}
        object: {type: string}
        assertions: {$ref: "#/components/schemas/Assertions"}
        answers: {type: array, items: {type: object}, description: "Of a statement group: values of `grammatical`."}
    Assertions:
      description: The papers of a statement under each assertion that has any. `investigated` ones say no more of it.
      type: object
      propertyNames: {enum: [asserted, hedged, investigated, negated]}
      additionalProperties:
        type: object
        required: [count, url]
        properties:
          count: {$ref: "#/components/schemas/Count"}
          url: {type: string}
    Answers:
      type: array
      items:
        type: object
        required: [label, key, predicate, count, url, assertions, paperId, title, retracted, sentence]
        properties:
          label: {type: string}
          key: {type: string}
          predicate: {type: string, description: 'Such as "produces or emits".'}
          count: {$ref: "#/components/schemas/Count", description: The total behind `url`.}
          url: {type: string}
          assertions: {$ref: "#/components/schemas/Assertions"}
          paperId: {type: string, description: The paper of `sentence`.}
          title: {type: string}
          retracted: {type: boolean}
          sentence: {type: [string, "null"], description: Null if abstracts are withheld.}
    Results:
      type: object
      required: [total, papers, related, notices, facets, anchor, understood, filters, undated, next]
      properties:
        total: {$ref: "#/components/schemas/Count", description: "Papers; in the sentences view, sentences."}
        papers: &hits
          type: array
          items:
            $ref: "#/components/schemas/Paper"
            required: [sentence]
            properties:
              sentence:
                description: The sentence that made the paper match.
                type: [object, "null"]
                required: [text, move, order, marks]
                properties:
                  text: {type: [string, "null"]}
                  move: {$ref: "#/components/schemas/Move"}
                  order: {type: integer, description: The title is sentence 0.}
                  marks: {$ref: "#/components/schemas/Marks"}
        facets:
          type: object
          additionalProperties: {type: array, items: {$ref: "#/components/schemas/FacetValue"}}
        related:
          <<: *hits
          description: Papers that match only part of the query. They fill the first page, and are in no count.
        relatedUrl: {type: [string, "null"], description: The search whose result includes the related papers.}
        notices: &notices
          description: Each part of the request that was not used as written.
          type: array
          items: {type: string}
        lines:
          description: The lines of a strategy, each with its papers before any filter.
          type: array
          items:
            type: object
            required: [number, text, count]
            properties:
              number: {type: integer}
              text: {type: string}
              count: {$ref: "#/components/schemas/Count"}
        readings:
          description: What was recognised besides objects, such as an author or a citation.
          type: array
          items: {type: string}
        question: {type: [string, "null"], description: The question that the query was read as.}
        answers: {$ref: "#/components/schemas/Answers", description: "Those that papers assert, by their count."}
        suggestedAnswers: {$ref: "#/components/schemas/Answers", description: Those that papers only suggest.}
        anchor: {type: [string, "null"]}
        understood:
          description: The objects that were recognised in the query.
          type: array
          items:
            $ref: "#/components/schemas/Meaning"
            required: [words, otherMeanings]
            properties:
              words: {type: string}
              otherMeanings: {type: array, items: {$ref: "#/components/schemas/Meaning"}}
        filters:
          type: array
          items:
            type: object
            required: [facet, value, mode, label, removeUrl]
            properties:
              facet: {type: string}
              value: {type: string}
              mode: {enum: [require, any, exclude]}
              label: {type: string}
              removeUrl: {type: string}
        undated: {$ref: "#/components/schemas/Count", description: Left out by a year filter for having no year.}
        next: {type: [string, "null"], description: The next page's address.}
    Passages:
      type: object
      required: [passages, expansion, feedback, structure, embeddings]
      properties:
        notices: *notices
        passages:
          type: array
          items:
            type: object
            required: [paperId, title, year, retracted, number, section, page, text, marks, score]
            properties:
              paperId: {type: string}
              title: {type: string}
              year: {type: [integer, "null"]}
              retracted: {type: boolean}
              number: {type: integer, description: "0 for the abstract, then the full text's paragraphs."}
              section: {type: string}
              page: {type: [integer, "null"]}
              text: {type: [string, "null"], description: Cuts are shown by an ellipsis.}
              withheld: {type: boolean, description: "The text is closed to this reader, or is an abstract that is not exported."}
              marks: {$ref: "#/components/schemas/Marks"}
              score: {type: number, description: "Up to 1, and comparable within one answer only."}
        expansion:
          description: The ontology's concepts that the knowledge structure added.
          type: array
          items:
            type: object
            required: [key, label, concept]
            properties: {key: {type: string}, label: {type: string}, concept: {type: string, description: Its IRI.}}
        feedback: {type: array, items: {type: string}, description: The words that relevance feedback added.}
        structure:
          type: object
          required: [nodes, links]
          properties:
            nodes:
              description: The most central first.
              type: array
              items:
                type: object
                required: [key, label, pageRank, role]
                properties:
                  key: {type: string}
                  label: {type: string}
                  pageRank: {type: number}
                  role: {type: string, enum: [asked, added, other]}
            links:
              type: array
              items:
                type: object
                required: [source, target, association]
                properties: {source: {type: string}, target: {type: string}, association: {type: number}}
        embeddings: {type: boolean, description: Whether they took part in the ranking.}
    Period:
      type: object
      required: [first, last, papers]
      properties:
        first: {type: integer}
        last: {type: integer}
        papers: {$ref: "#/components/schemas/Count"}
    Thread:
      type: object
      required: [total, sampled, moves, rising]
      properties:
        total: {$ref: "#/components/schemas/Count"}
        sampled: {$ref: "#/components/schemas/Count", description: The best matches from which terms were chosen.}
        moves:
          type: array
          items:
            type: object
            required: [move, papers, terms, sentences]
            properties:
              move: {$ref: "#/components/schemas/Move"}
              papers: {$ref: "#/components/schemas/Count", description: That have this move.}
              terms:
                type: array
                items:
                  type: object
                  required: [key, label, papers, value, url]
                  properties:
                    key: {type: string}
                    label: {type: string}
                    papers: {$ref: "#/components/schemas/Count", description: The total at `url`.}
                    value: {type: string, description: Of the `move` facet.}
                    url: {type: string}
              sentences:
                type: array
                items:
                  type: object
                  required: [text, marks, paperId, title]
                  properties:
                    text: {type: [string, "null"]}
                    marks: {$ref: "#/components/schemas/Marks"}
                    paperId: {type: string}
                    title: {type: string}
        rising:
          description: Null where the history is too thin.
          type: [object, "null"]
          required: [earlier, recent, terms]
          properties:
            earlier: {$ref: "#/components/schemas/Period"}
            recent: {$ref: "#/components/schemas/Period"}
            terms:
              type: array
              items:
                type: object
                required: [key, label, before, now, url]
                properties:
                  key: {type: string}
                  label: {type: string}
                  before: {type: number, minimum: 0, maximum: 1, description: Share of the earlier papers.}
                  now: {type: number, minimum: 0, maximum: 1, description: Share of the recent papers.}
                  url: {type: string}
