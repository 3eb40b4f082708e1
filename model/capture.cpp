#include "model/capture.h"

#include <algorithm>

namespace graphlint::model {
namespace {

// Outermost first. Python and native frames are not compared with each other.
std::vector<const Frame*> frames_in(const Stack& stack, events::Language language) {
  std::vector<const Frame*> frames;
  std::copy_if(stack.frames.rbegin(), stack.frames.rend(), std::back_inserter(frames),
               [language](const Frame* frame) { return frame->language == language; });
  return frames;
}

bool same_function(const Frame* one, const Frame* other) {
  return one->function == other->function && one->module == other->module;
}

}  // namespace

bool is_under(const Call& call, const Call& began) {
  const Frame* origin = began.location();
  return call.stack != nullptr && origin != nullptr &&
         std::ranges::any_of(call.stack->frames, [origin](const Frame* frame) { return same_function(frame, origin); });
}

bool is_at_or_above(const Stack& stack, const Call& began) {
  if (began.stack == nullptr || stack.frames.empty()) return false;
  const bool is_python = stack.frames.front()->language == events::Language::kPython ||
                         stack.frames.front()->module.find("python") != std::string::npos;
  const auto language = stack.has_python && is_python ? events::Language::kPython : events::Language::kNative;
  const auto here = frames_in(stack, language), origin = frames_in(*began.stack, language);
  return !here.empty() && here.size() <= origin.size() &&
         std::equal(here.begin(), here.end(), origin.begin(), same_function);
}

}  // namespace graphlint::model
