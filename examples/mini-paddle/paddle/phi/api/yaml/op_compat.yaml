- op : topk (top_k_v2)
  inputs :
    x : X
  outputs :
    {out : Out, indices : Indices}
