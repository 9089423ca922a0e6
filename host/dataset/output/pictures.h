// A view's colours in each of a data set's formats.
#pragma once

#include "host/dataset/output/view_pixels.h"

namespace warpath::dataset {

// The bytes of the file.
std::string encode_picture(DatasetFormat format, const ViewPixels& pixels, const Intrinsics& size,
                           const DatasetRequest& request);

}  // namespace warpath::dataset
