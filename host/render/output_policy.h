// What a render may do to one view's existing files: continue from them, replace them, or leave them.
#pragma once

#include <warpath/outputs.h>
#include <warpath/request.h>

namespace warpath {

// Whether the request continues each view from the sums in its EXR.
bool reads_checkpoints(const RenderRequest& request, const ImageOutputs& outputs);

// Present if following `plan` from the start would discard sums in any of the EXRs that it could have continued from.
std::optional<std::string> overwrite_warning(std::vector<std::string> files, const Plan& plan);

// For the rank that writes. It looks at the files once, before the view is rendered.
class OutputPolicy {
 public:
  // Reads the checkpoint if the request resumes one. Throws if that has no sums and cannot be complete.
  OutputPolicy(ImageOutputs outputs, const RenderRequest& request);

  const ImageOutputs& outputs() const { return outputs_; }

  // Null if there is none to resume.
  const Image* checkpoint() const { return checkpoint_ ? &*checkpoint_ : nullptr; }

  bool replaces_picture() const { return replaces_picture_; }

  // Whether an unfinished image may be written. It must not replace another picture before every pixel has a sample.
  bool may_write_partial(const Image& image) const;

 private:
  ImageOutputs outputs_;
  std::optional<Image> checkpoint_;
  bool replaces_picture_ = false;
};

}  // namespace warpath
