// The kinds of thing that stand between an eager step and its capture.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analyzers/finding.h"

namespace graphlint::analyzers {

struct Obstacle {
  enum class Kind : std::uint8_t {
    // A capture refuses these.
    kWait,
    kReadBack,
    kShapeFromData,
    kPageableUpload,
    kBlockingCopy,
    kLegacyStream,
    kAllocation,
    kGraphLaunch,
    kOptimiser,
    kOutsideEvent,
    kUnjoinedStream,
    // It freezes these, or leaves them out, and says nothing.
    kHostEffect,
    kHostSource,
    kUnforkedWork,
    kNumber,
    kOffset,
    kShape,
    kInput,
    kState,
    kControlFlow,
  };

  Kind kind{};
  model::Worker worker;
  std::string label;
  bool is_guarded = false;  // the code has just asked whether it is being captured

  [[nodiscard]] bool is_refused() const { return kind < Kind::kHostEffect; }
  [[nodiscard]] bool is_variation() const { return kind >= Kind::kNumber; }
  [[nodiscard]] const model::Frame* model_line() const {
    return worker.call.stack != nullptr ? worker.call.stack->model_line : nullptr;
  }
  [[nodiscard]] std::string placed_label() const;  // with that line
  [[nodiscard]] std::string_view variety() const;  // part of a baseline's identities
  [[nodiscard]] std::string message(std::string_view step) const;
  [[nodiscard]] std::string_view help() const;
};

// One that shows between two calls.
struct Variation {
  Obstacle obstacle;
  std::size_t place = 0;  // the same for this action in every call
  double change = 0;      // of the number, offset or size

  // These hold unless it changes like a counter.
  std::optional<model::Call> read_back{};  // that it follows from
  bool may_be_padding = false;
};

}  // namespace graphlint::analyzers
