$schema: https://json-schema.org/draft/2020-12/schema
description: The options of each kind of model. config/README.md gives their defaults.
x-shared:
  identity: &identity
    kind: {type: string}
    name:
      description: It names files, so it has no slash or brace and does not start with a dot.
      type: string
      pattern: '^[^./\\{}\x00-\x1f][^/\\{}\x00-\x1f]{0,99}$'
  training: &training
    <<: *identity
    updates: {description: The number of gradient steps., type: integer, minimum: 1}
    batch_size: {description: The haplotypes in each step., type: integer, minimum: 2}
    learning_rate: {description: Adam's step size., type: number, exclusiveMinimum: 0}
    checkpoints: {description: How often to measure AATS and save., type: integer, minimum: 1}
    device: {description: Where to train., enum: [auto, cpu, cuda]}
$defs:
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
      legend: {description: The path of a .hapt file's legend., type: [string, "null"]}
