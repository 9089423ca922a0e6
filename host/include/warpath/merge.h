// Joining the parts of one render. Sums are integers, so any order of parts gives the unbroken render's bits.
#pragma once

#include <string>
#include <vector>

#include <warpath/image.h>

namespace warpath {

// Throws, naming the difference, unless both have the same size, window, seed, scene and settings. Returns warnings if
// another build, sampling or arithmetic made them. Only sizes and provenance are looked at. The names are for messages.
std::vector<std::string> require_same_render(const Image& a, const Image& b, const std::string& a_name,
                                             const std::string& b_name);

// Throws, saying why not, unless the image holds the sums that resuming and merging need.
void require_sums(const Image& image, const std::string& name);

struct Merged {
  Image image;  // developed, and with its sums
  std::vector<JobRange> missing;
  std::vector<std::string> warnings;  // one of them names the missing samples, if there are any
};

// Takes parts one at a time, so that only one is in memory beside the total.
class Merger {
 public:
  // Throws, and changes nothing, if the part has no sums, is of another render, or repeats a sample.
  void add(Image part, const std::string& name);

  Merged finish() &&;

 private:
  struct Part {
    std::string name;
    Provenance provenance;
  };

  std::vector<Part> parts_;
  Merged merged_;
};

}  // namespace warpath
