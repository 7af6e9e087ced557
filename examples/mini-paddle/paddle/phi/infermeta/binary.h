#pragma once

namespace phi {

void BucketizeInferMeta(const MetaTensor& x,
                        const MetaTensor& edges,
                        bool out_int32,
                        MetaTensor* out);

}  // namespace phi
