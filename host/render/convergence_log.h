// RenderRequest::reference: the error at each doubling of the samples and at the end, as CSV and a plot.
#pragma once

#include <array>

#include <warpath/convergence.h>
#include <warpath/plan.h>
#include <warpath/settings.h>

namespace warpath {

class ConvergenceLog {
 public:
  // The files go beside `output`. A resumed render keeps the rows up to its checkpoint.
  ConvergenceLog(const std::string& reference, const std::filesystem::path& output, const Settings& settings,
                 const Plan& plan);

  // The CSV and the plot.
  static std::array<std::filesystem::path, 2> files_beside(const std::filesystem::path& output);

  // Absent unless the reference is known to share samples with the render.
  std::optional<std::string> warning() const { return warning_; }

  void add(const Image& image);

 private:
  Image reference_;
  std::filesystem::path csv_, plot_;
  std::vector<ConvergencePoint> points_;
  std::optional<std::string> warning_;
};

}  // namespace warpath
