// What kind of fault each failure in a capture is. The call that broke the capture absorbs what follows from it.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "analyzers/findings.h"
#include "model/capture.h"

namespace graphlint::analyzers {

enum class Verdict { kIllegalCall, kBoundary, kUnjoined, kLegacy, kWrongEnd, kOtherFailure, kConsequence };

// The program went on as if the capture were over.
struct Abandonment {
  const model::Failure* first_sign = nullptr;  // from which on the failures follow from it; null if none does
};
std::optional<Abandonment> abandonment_of(const model::Capture& capture);

// Each failure of the capture that has this verdict and is a fault of its own.
void for_each_failure(const model::Capture& capture, Verdict verdict,
                      const std::function<void(const model::Failure&)>& visit);

Sighting sighting_of(const model::Capture& capture, const model::Failure& failure);

// What every such finding shares: where the capture began, what the failure did to it, and its picture.
Finding capture_finding(const model::Capture& capture, const model::Failure& failure, std::string message);

}  // namespace graphlint::analyzers
