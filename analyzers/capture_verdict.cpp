#include "analyzers/capture_verdict.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/describe.h"

namespace graphlint::analyzers {
namespace {

using events::CallRole;
using events::Result;
using Ending = model::Capture::Ending;

Verdict verdict_of(const model::Capture& capture, const model::Failure& failure) {
  switch (failure.result) {
    case Result::kCaptureUnsupported:
      return Verdict::kIllegalCall;
    case Result::kCaptureInvalidated:
      return capture.shares_a_fault ? Verdict::kConsequence : Verdict::kIllegalCall;
    case Result::kCaptureMerge:
    case Result::kCaptureIsolation:
    case Result::kCapturedEvent:
      return Verdict::kBoundary;
    case Result::kCaptureUnmatched:
    case Result::kCaptureWrongThread:
      return Verdict::kWrongEnd;
    case Result::kCaptureUnjoined:
      return Verdict::kUnjoined;
    case Result::kCaptureImplicit:
      return Verdict::kLegacy;
    default:
      return failure.on_captured_event ? Verdict::kBoundary : Verdict::kOtherFailure;
  }
}

}  // namespace

std::optional<Abandonment> abandonment_of(const model::Capture& capture) {
  const bool never_ended = capture.ending == Ending::kNeverEnded || capture.ending == Ending::kInterrupted;
  for (const model::Failure& failure : capture.failures) {
    const bool follows_throw = capture.left_by && capture.left_by->serial < failure.call.serial;
    const bool begins_again = failure.role == CallRole::kBeginCapture;
    // The program believes that it is over if it begins again, or if it ends some other stream's.
    if (verdict_of(capture, failure) == Verdict::kWrongEnd || (follows_throw && (never_ended || begins_again)) ||
        (never_ended && failure.left_capture_valid && (begins_again || failure.role == CallRole::kEndCapture)))
      return Abandonment{&failure};
  }
  if (capture.ending == Ending::kNeverEnded && !capture.is_broken()) return Abandonment{};
  return std::nullopt;
}

void for_each_failure(const model::Capture& capture, Verdict verdict,
                      const std::function<void(const model::Failure&)>& visit) {
  const std::optional<Abandonment> abandonment = abandonment_of(capture);
  for (const model::Failure& failure : capture.failures) {
    if (abandonment && abandonment->first_sign == &failure) return;
    const bool follows_refusal = failure.result == Result::kCaptureInvalidated && &failure != capture.failures.data();
    if (!follows_refusal && verdict_of(capture, failure) == verdict) visit(failure);
  }
}

Sighting sighting_of(const model::Capture& capture, const model::Failure& failure) {
  return {.level = Level::kError, .call = failure.call, .graph = capture.graph->info.get(), .ties = {Tie::of(failure)}};
}

Finding capture_finding(const model::Capture& capture, const model::Failure& failure, std::string message) {
  const bool survived = capture.ending == Ending::kEnded || failure.left_capture_valid;
  const std::string graph = name_of(*capture.graph->info);
  Finding finding{.message = std::move(message),
                  .label = fmt::format("{} returns {}", failure.call.name(), failure.result_name),
                  .picture = {.graph = model::snapshot(*capture.graph), .breaking_call = failure.call}};
  if (failure.by_collector) {
    finding.details.push_back(
        {"the garbage collector made this call, for an object that it freed while this line ran"});
  } else if (const std::string scope = describe(failure.scope); !scope.empty()) {
    finding.details.push_back({"the call is part of " + scope});
  }
  finding.details.push_back(
      {fmt::format("the capture of {} began at {}, on {}", graph, where(capture.began), capture.stream.text()),
       capture.began});
  finding.details.push_back(
      {survived ? fmt::format("the capture went on, so whatever this call was to do is missing from {}", graph)
                : fmt::format("the capture failed after {}, and yields no graph",
                              count_of(finding.picture.graph->nodes.size(), "node"))});
  return finding;
}

}  // namespace graphlint::analyzers
