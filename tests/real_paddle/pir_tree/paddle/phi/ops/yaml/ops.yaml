- op : accuracy
  args : (Tensor x, Tensor indices, Tensor label)
  output : Tensor(accuracy), Tensor(correct), Tensor(total)
  infer_meta :
    func : AccuracyInferMeta
  kernel :
    func : accuracy
    data_type : x

- op : all
  args : (Tensor x, int64_t[] axis, bool keepdim)
  output : Tensor(out)
  infer_meta :
    func : ReduceInferMeta
  kernel :
    func : all
    data_type : x

- op : amax
  args : (Tensor x, int64_t[] axis, bool keepdim)
  output : Tensor(out)
  infer_meta :
    func : ReduceInferMeta
  kernel :
    func : amax
    data_type : x

- op : angle
  args : (Tensor x)
  output : Tensor(out)
  infer_meta :
    func : RealAndImagInferMeta
  kernel :
    func : angle
    data_type : x

- op : bincount
  args : (Tensor x, Tensor weights, Scalar minlength)
  output : Tensor(out)
  infer_meta :
    func : BincountInferMeta
  kernel :
    func : bincount
    data_type : x
  optional : weights

- op : eigh
  args : (Tensor x, str uplo)
  output : Tensor(w), Tensor(v)
  infer_meta :
    func : EighInferMeta
  kernel :
    func : eigh
    data_type : x

- op : equal_all
  args : (Tensor x, Tensor y)
  output : Tensor(out)
  infer_meta :
    func : CompareAllInferMeta
  kernel :
    func : equal_all
    data_type : x

- op : log2
  args : (Tensor x)
  output : Tensor(out)
  infer_meta :
    func : UnchangedInferMeta
  kernel :
    func : log2
    data_type : x
  inplace : (x -> out)

- op : overlap_add
  args : (Tensor x, int hop_length, int axis)
  output : Tensor(out)
  infer_meta :
    func : OverlapAddInferMeta
  kernel :
    func : overlap_add
    data_type : x

- op : sin
  args : (Tensor x)
  output : Tensor(out)
  infer_meta :
    func : UnchangedInferMeta
  kernel :
    func : sin
    data_type : x

- op : unique
  args : (Tensor x, bool return_index, bool return_inverse, bool return_counts, int[] axis, DataType dtype, bool is_sorted)
  output : Tensor(out), Tensor(indices), Tensor(inverse), Tensor(counts)
  infer_meta :
    func : UniqueRawInferMeta
  kernel :
    func : unique
    data_type : x
