// Allocates large arrays quickly. Most of the time goes to page faults, so all threads share them.
#pragma once

#include <cstddef>
#include <memory>

#include <sys/mman.h>
#include <tbb/parallel_for.h>

namespace warpath::bvh {

// Like `array.resize(count)`, but on huge pages where the system has them, faulted in by all cores.
template <typename Vector>
void resize_large(Vector& array, std::size_t count) {
  constexpr std::size_t page = 4096;
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  array.reserve(count);
  void* start = array.data() + array.size();
  std::size_t bytes = (count - array.size()) * sizeof(typename Vector::value_type);
  if (count > array.size() && std::align(huge_page, huge_page, start, bytes) != nullptr) {
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);  // only advice, so a refusal does no harm
    tbb::parallel_for(std::size_t{0}, bytes / huge_page, [&](std::size_t i) {
      volatile char* const first = static_cast<char*>(start) + i * huge_page;
      for (std::size_t offset = 0; offset < huge_page; offset += page) first[offset] = 0;
    });
  }
  array.resize(count);
}

}  // namespace warpath::bvh
