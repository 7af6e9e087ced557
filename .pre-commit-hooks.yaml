- id: autoreg
  name: autoreg
  description: Check that Paddle's kernels are registered with the output dtypes that they produce.
  entry: autoreg check
  language: python
  files: \.(c|cc|cpp|cxx|cu|cuh|h|hpp|kps|mm|yaml)$
  require_serial: true
