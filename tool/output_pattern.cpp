#include "tool/output_pattern.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "trace/error.h"

namespace graphlint::tool {
namespace {

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

std::string expand_output_pattern(std::string_view pattern) {
  std::string expanded;
  for (std::string_view rest = pattern; !rest.empty();) {
    std::size_t length = 2;
    if (rest.front() != '%') {
      expanded += rest.substr(0, length = 1);
    } else if (rest.starts_with("%%")) {
      expanded += '%';
    } else if (rest.starts_with("%p")) {
      expanded += std::to_string(getpid());
    } else if (rest.starts_with("%h")) {
      expanded += host_name();
    } else if (rest.starts_with("%q{") && rest.find('}') != std::string_view::npos) {
      length = rest.find('}') + 1;
      const std::string name(rest.substr(3, length - 4));
      const char* value = std::getenv(name.c_str());
      // Every rank would write the same file.
      if (value == nullptr) throw Error(fmt::format("{} names the variable {}, which is not set", pattern, name));
      expanded += value;
    } else {
      throw Error(fmt::format("{} has a % that is none of %p, %h, %q{{VAR}} and %%", pattern));
    }
    rest.remove_prefix(length);
  }
  return expanded;
}

}  // namespace graphlint::tool
