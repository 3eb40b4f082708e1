// Operators, defined in the log from their schemas.
#pragma once

#include "recorder/adapters/torch/records.h"
#include "trace/events/events.h"

namespace graphlint::recorder::torch {

struct KnownOperator {
  events::OperatorId id{};
  events::OperatorDefined definition;
};

// Null if the record is no operator's.
const KnownOperator* operator_of(const Record& record);

}  // namespace graphlint::recorder::torch
