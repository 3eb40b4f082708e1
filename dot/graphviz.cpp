#include "dot/graphviz.h"

namespace graphlint::dot {
namespace {

std::mutex library_mutex;
std::string library_messages;

// The parameter's constness differs between versions.
template <class Text>
int keep_message(Text text) {
  constexpr std::size_t kEnough = 4096;
  if (library_messages.size() < kEnough) library_messages += text;
  return 0;
}

}  // namespace

GraphvizSession::GraphvizSession() : lock_(library_mutex), messages_(library_messages) {
  messages_.clear();
  agseterrf(keep_message);
  agreseterrors();
}

std::string_view attribute(void* object, const char* name) {
  const char* value = agget(object, c_text(name));
  return value != nullptr ? value : "";
}

}  // namespace graphlint::dot
