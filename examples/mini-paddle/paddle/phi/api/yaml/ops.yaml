- op : abs
  args : (Tensor x)
  output : Tensor(out)
  kernel :
    func : abs
    data_type : x

- op : allclose
  args : (Tensor x, Tensor y)
  output : Tensor(out)
  kernel :
    func : allclose
    data_type : x

- op : layer_norm
  args : (Tensor x)
  output : Tensor(out), Tensor(mean)
  kernel :
    func : layer_norm
    data_type : x

- op : logical_and
  args : (Tensor x, Tensor y)
  output : Tensor(out)
  kernel :
    func : logical_and
    data_type : x

- op : logical_or
  args : (Tensor x, Tensor y)
  output : Tensor(out)
  kernel :
    func : logical_or
    data_type : x

- op : scale
  args : (Tensor x, float factor = 1.0)
  output : Tensor(out)
  kernel :
    func : scale
    data_type : x

- op : topk
  args : (Tensor x, int k = 1, bool sorted = true)
  output : Tensor(out), Tensor(indices)
  infer_meta :
    func : TopKInferMeta
  kernel :
    func : topk
    data_type : x

- op : unique
  args : (Tensor x, DataType dtype = DataType::INT64)
  output : Tensor(out), Tensor(counts)
  infer_meta :
    func : UniqueInferMeta
  kernel :
    func : unique
    data_type : x

- op : bucketize
  args : (Tensor x, Tensor edges, bool out_int32 = false)
  output : Tensor(out)
  infer_meta :
    func : BucketizeInferMeta
  kernel :
    func : bucketize
    data_type : x
