#include "model/call.h"

#include <cctype>
#include <span>

#include "model/text_match.h"
#include "trace/names.h"

namespace graphlint::model {
namespace {

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lowered;
}

// Whether a function's name says no more than "makes this call".
bool is_named_after(std::string_view function, std::string_view entry_point) {
  const bool is_cleanup = function.starts_with('~') || is_any(function, {"operator()", "operator=", "__del__"}) ||
                          contains_any(function, {"free", "release", "dealloc", "destroy", "delete"});
  if (entry_point.empty()) return is_cleanup || contains(function, "alloc");  // an allocator's block
  if (contains_any(entry_point, {"free", "destroy", "unmap", "unregister", "unload", "delete"}))
    return is_cleanup || function == "reset";
  if (contains(entry_point, "alloc")) return contains(function, "alloc");
  if (!entry_point.starts_with("cu")) return contains_any(function, {"throw", "check", "fail", "raise", "assert"});
  return std::ranges::any_of(
      Words{"memcpy", "memset", "sync", "wait", "instantiate", "begincapture", "endcapture"},
      [&](std::string_view verb) { return contains(function, verb) && contains(entry_point, verb); });
}

// A wrapper is the same for every caller, so it is never the line to fix. A launch's line is, wherever it stands.
bool is_thin_wrapper(const Frame& frame, std::string_view entry_point) {
  constexpr std::uint32_t kFewLines = 4;
  if (entry_point.starts_with("culaunch") || frame.function_line == 0 || frame.line < frame.function_line) return false;
  std::string function = lower_case(trace::unqualified(frame.function));
  std::erase_if(function, [is_special = function == "__del__"](char letter) { return letter == '_' && !is_special; });
  const bool is_lambda = contains(frame.function, "lambda") || frame.function == "operator()";
  return !is_lambda && frame.line - frame.function_line <= kFewLines && is_named_after(function, entry_point);
}

}  // namespace

std::string Call::name() const {
  std::string_view name = entry_point != nullptr ? *entry_point : std::string_view();
  if (stack != nullptr && !stack->api_function.empty() && name.starts_with("cu")) name = stack->api_function;
  return std::string(name.starts_with("cu") ? name.substr(0, name.find('_')) : name);
}

const Frame* Call::location() const {
  if (stack == nullptr || stack->frames.empty()) return nullptr;
  const auto callers = std::span(stack->frames).subspan(stack->first_caller);
  const std::string call = lower_case(entry_point != nullptr ? *entry_point : "");
  const Frame* found = nullptr;
  for (const Frame* frame : callers) {
    if (frame->owner != Frame::Owner::kUser) continue;
    found = frame;
    if (!is_thin_wrapper(*frame, call)) break;
  }
  if (found != nullptr) return found;
  if (stack->has_python) return stack->frames.back();
  const auto unlined = std::ranges::find(callers, Frame::Owner::kUserWithoutLine, &Frame::owner);
  return unlined != callers.end() ? *unlined : callers.empty() ? stack->frames.back() : callers.front();
}

}  // namespace graphlint::model
