// A kernel, and what its signature declares about its arguments.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/events/events.h"

namespace graphlint::model {

constexpr std::size_t kLargestArguments = 32 << 10;  // CUDA's own limit

// What is known about the direction of a use.
enum class Access : std::uint8_t { kNone, kRead, kUnknown, kMayWrite, kWrite };

struct Parameter {
  enum class Kind : std::uint8_t {
    kUndeclared,  // the name has no signature, as with extern "C"
    kPointer,
    kReference,    // to an object, which may be an empty functor that is never read
    kValue,        // a number or a struct, any word of which may be an address
    kOperands,     // a framework's array of one output and then the inputs
    kTensorView,   // one pointer, then sizes and strides with an uninitialised tail
    kNoAddresses,  // known to hold none, though its uninitialised parts often look like them
  };
  std::uint32_t offset = 0, size = 0;
  Kind kind = Kind::kUndeclared;
  Access access = Access::kUnknown;
  std::string type;  // empty if undeclared

  // Only a compiler says these.
  std::string name{};
  bool is_certainly_used = false;  // so it is no end pointer
  bool is_indexed = false;         // so it need not touch the byte that it points at
  bool is_also_read = false;
};

struct Kernel {
  std::string mangled;
  std::string full_name;   // demangled, with template and function arguments
  std::string short_name;  // without namespaces or arguments
  std::string operation;   // what a generic kernel computes, if a template argument says
  std::vector<Parameter> parameters;

  events::KernelId id{};
  events::ModuleHandle module{};

  // Learned from its launches: the offsets of struct words that have pointed at free memory. Sorted.
  mutable std::vector<std::uint32_t> padding;

  // Null for an offset that the layout does not cover.
  [[nodiscard]] const Parameter* parameter_at(std::uint32_t offset) const;
};

Kernel make_kernel(const events::KernelDefined& defined);

}  // namespace graphlint::model
