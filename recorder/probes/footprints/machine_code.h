// What the Sanitizer API does not say about an access, read from the kernel's machine code.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "trace/events/types.h"

namespace graphlint::recorder::footprints {

class ModuleCode {
 public:
  ModuleCode() = default;
  explicit ModuleCode(std::string_view cubin);

  // With those of any function that it could call. All are set if the module could not be read.
  [[nodiscard]] events::CodeTraits traits_of(const std::string& kernel) const;

  // All of its device functions are loaded with any kernel, and so would all be patched.
  [[nodiscard]] std::size_t function_bytes() const { return function_bytes_; }

 private:
  std::size_t function_bytes_ = 0;
  std::unordered_map<std::string, events::CodeTraits> of_kernels_;  // only those that have any
  events::CodeTraits of_functions_{true, true, true};
};

}  // namespace graphlint::recorder::footprints
