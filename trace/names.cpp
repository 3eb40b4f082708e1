#include "trace/names.h"

#include <algorithm>
#include <csetjmp>

#define HAVE_DECL_BASENAME 1  // or libiberty declares one that conflicts with glibc's
#include <libiberty/demangle.h>

namespace graphlint::trace {
namespace {

constexpr std::size_t kLongestMangled = 8 << 10, kLongestDemangled = 256 << 10;

struct Demangling {
  std::string text;
  std::jmp_buf give_up;
};

// Demangled text can be exponentially longer than its source. This demangler allocates nothing, so it can be left.
void collect(const char* part, std::size_t size, void* state) {
  auto& demangling = *static_cast<Demangling*>(state);
  if (demangling.text.size() > kLongestDemangled) std::longjmp(demangling.give_up, 1);
  demangling.text.append(part, size);
}

bool demangle_into(Demangling& demangling, const char* name, int options) {
  if (setjmp(demangling.give_up) != 0) return false;
  return cplus_demangle_v3_callback(name, options | DMGL_PARAMS | DMGL_NO_RECURSE_LIMIT, collect, &demangling) != 0;
}

std::string demangle_with(const std::string& name, int options) {
  Demangling demangling{};
  return name.size() <= kLongestMangled && demangle_into(demangling, name.c_str(), options) ? demangling.text : name;
}

std::size_t operator_length(std::string_view text) {
  constexpr std::string_view kKeyword = "operator";
  if (!text.starts_with(kKeyword)) return 0;
  if (text.substr(kKeyword.size()).starts_with("()")) return kKeyword.size() + 2;
  if (text.substr(kKeyword.size()).starts_with(' ')) return std::min(text.find('('), text.size());
  return std::min(text.find_first_not_of("<>=!+-*/%&|^~[],", kKeyword.size()), text.size());
}

}  // namespace

std::string demangle(const std::string& name) { return name.starts_with("_Z") ? demangle_with(name, 0) : name; }

std::string demangle_type(const std::string& name) { return demangle_with(name, DMGL_TYPES); }

std::string qualified_name(std::string_view demangled) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  std::string name;
  int depth = 0;
  for (std::size_t at = 0; at < demangled.size(); ++at) {
    const std::string_view rest = demangled.substr(at);
    const char next = rest.front();
    if (rest.starts_with(kAnonymous)) {
      at += kAnonymous.size() - 1;
    } else if (const std::size_t length = operator_length(rest); length != 0) {
      if (depth == 0) name += rest.substr(0, length);
      at += length - 1;
    } else if (next == '<' || next == '(' || next == '[') {
      ++depth;
    } else if (next == '>' || next == ')' || next == ']') {
      depth = std::max(0, depth - 1);
    } else if (depth == 0 && next == ' ') {
      // A space ends either a return type or, before a qualifier, the name itself.
      if (rest.starts_with(" const") && (rest.size() == 6 || rest[6] == ':' || rest[6] == ' ') && at > 0 &&
          demangled[at - 1] == ')') {
        at += 5;
      } else if (rest.size() > 1 && rest[1] != '[' && rest[1] != '<' && rest[1] != '&') {
        name.clear();
      }
    } else if (depth == 0) {
      name += next;
    }
  }
  return name.empty() ? std::string(demangled) : name;
}

std::string_view unqualified(std::string_view qualified_name) {
  const std::size_t separator = qualified_name.rfind("::");
  return separator == std::string_view::npos ? qualified_name : qualified_name.substr(separator + 2);
}

std::string_view package_of(std::string_view file) {
  constexpr std::string_view kMarker = "-packages/";
  const std::size_t at = file.rfind(kMarker);
  if (at == std::string_view::npos) return {};
  file.remove_prefix(at + kMarker.size());
  return file.substr(0, file.find('/'));
}

}  // namespace graphlint::trace
