#include "cgraph/session.h"

#include <cstdlib>

namespace graphlint::cgraph {
namespace {

std::mutex library_mutex;

}  // namespace

Session::Session() : lock_(library_mutex) {
  // This has cgraph store its messages. Handing them to agseterrf's callback crashes 2.43 on one of over 1 KiB.
  agseterr(AGMAX);
  agreseterrors();
}

std::string last_error() {
  const std::unique_ptr<char, decltype(&std::free)> message(agerrors() != 0 ? aglasterr() : nullptr, std::free);
  const std::string_view text = message ? message.get() : "";
  return std::string(text.substr(0, text.find('\n')));
}

std::string_view attribute(void* object, const char* name) {
  const char* value = agget(object, c_text(name));
  return value != nullptr ? value : "";
}

}  // namespace graphlint::cgraph
