$schema: https://json-schema.org/draft/2020-12/schema
description: The options of each kind of model. config/README.md gives their defaults.
x-shared:
  identity: &identity
    kind: {type: string}
    name:
      description: One line of up to 60 characters.
      type: string
      pattern: '^[^\x00-\x1f]{1,60}$'
  releasable: &releasable
    <<: *identity
    release: {description: False keeps the model for comparison only., type: boolean}
  training: &training
    <<: *releasable
    updates: {description: The number of gradient steps., type: integer, minimum: 1}
    batch_size: {description: The haplotypes in each step., type: integer, minimum: 2}
    learning_rate: {description: Adam's step size., type: number, exclusiveMinimum: 0}
    checkpoints: {description: How often to measure AATS and save., type: integer, minimum: 1}
    chunk_sites:
      description: The sites in each link of a chain.
      type: [integer, "null"]
      minimum: 100
      maximum: 40000
    trait: {description: A binary trait to learn as one more column., type: [string, "null"]}
    device: {description: Where to train., enum: [auto, cpu, cuda]}
$defs:
  forest:
    type: object
    additionalProperties: false
    properties:
      <<: *releasable
      min_count:
        description: The fewest haplotypes that the model may learn from, or a ladder of such counts.
        type: [array, "null"]
        items: {type: integer, minimum: 0}
      chunk_sites: {description: The cohort's sites in each chunk., type: [integer, "null"], minimum: 100}
      trees: {description: The trees at each site., type: [integer, "null"], minimum: 1}
  independent: &plain
    type: object
    additionalProperties: false
    properties: *identity
  copy: *plain
  mosaic:
    type: object
    additionalProperties: false
    properties:
      <<: *identity
      effective_size: {description: The larger the shorter the copied pieces., type: number, exclusiveMinimum: 0}
  rbm:
    type: object
    additionalProperties: false
    properties:
      <<: *training
      hidden_units: {description: The size of the hidden layer., type: [integer, "null"], minimum: 2}
      activation: {description: The kind of hidden unit., enum: [sigmoid, relu]}
      training: {description: Whether training chains restart or persist., enum: [restart, pcd]}
      gibbs_steps: {description: The steps that a chain takes., type: integer, minimum: 1}
      start: {description: Where chains start when sampling., enum: [noise, training, sampling_set]}
  gan:
    type: object
    additionalProperties: false
    properties:
      <<: *training
      latent_size: {description: The number of noise inputs., type: integer, minimum: 1}
      max_width: {description: The cap on each hidden layer's width., type: integer, minimum: 8}
  external:
    type: object
    additionalProperties: false
    required: [genotypes]
    properties:
      <<: *identity
      genotypes: {description: The path of the other tool's genomes., type: string}
      training_samples: {description: The path of a list of its training people., type: [string, "null"]}
      legend: {description: The path of a .hapt file's legend., type: [string, "null"]}
