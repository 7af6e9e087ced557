- op : proof_by_type
  args : (Tensor x, bool flag, DataType dtype)
  output : Tensor(out), Tensor(index)
  infer_meta :
    func : ByTypeInferMeta
  kernel :
    func : proof_by_type

- op : proof_by_code
  args : (Tensor x, bool flag, int code)
  output : Tensor(out), Tensor(index)
  infer_meta :
    func : ByCodeInferMeta
  kernel :
    func : proof_by_code

- op : proof_by_flag
  args : (Tensor x, bool flag)
  output : Tensor(out), Tensor(index)
  infer_meta :
    func : ByFlagInferMeta
  kernel :
    func : proof_by_flag

- op : proof_by_half
  args : (Tensor x, bool flag)
  output : Tensor(out), Tensor(master)
  infer_meta :
    func : ByHalfInferMeta
  kernel :
    func : proof_by_half
