// Which rule a broken capture belongs to. The driver's first error decides, and absorbs what follows from it.
#pragma once

#include <functional>
#include <string>

#include "analyzers/finding.h"
#include "model/capture.h"

namespace graphlint::analyzers {

enum class Verdict { kIllegalCall, kBoundary, kUnjoined, kLegacy, kAbandoned, kOtherFailure, kConsequence };

bool is_abandoned(const model::Capture& capture);

// Each failure of the capture that has this verdict and is a fault of its own.
void for_each_failure(const model::Capture& capture, Verdict verdict,
                      const std::function<void(const model::Failure&)>& visit);

// What every such finding shares: where the capture began, what the failure did to it, and its picture.
Finding capture_finding(const model::Capture& capture, const model::Failure& failure, std::string message);

}  // namespace graphlint::analyzers
