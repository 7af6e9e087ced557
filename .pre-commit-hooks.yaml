# autoreg needs Python 3.11 or later. `language_version: python~=3.11` is left to each user's
# configuration (see docs/ci.md): here it would break the hook wherever virtualenv can't read a range.
- id: autoreg
  name: autoreg
  description: Check that Paddle's kernels are registered with the output dtypes that they produce.
  entry: autoreg check
  language: python
  files: (\.(c|cc|cpp|cxx|cu|cuh|h|hpp|inc|kps|mm|yaml|cmake)|CMakeLists\.txt)$
  require_serial: true
