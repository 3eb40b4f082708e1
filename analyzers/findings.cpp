#include "analyzers/findings.h"

#include "analyzers/identity.h"

namespace graphlint::analyzers {

std::string_view name_of(Level level) {
  constexpr std::array<std::string_view, 3> kNames{"note", "warning", "error"};
  return kNames.at(static_cast<std::size_t>(level));
}

std::vector<Finding> Findings::take(const std::string& input) {
  for (TiedFinding& tied : findings_) {
    tied.finding.input = input;
    tied.finding.key = key_of(tied.finding);
    if (withdrawn_.contains(&tied.finding)) tied.sightings.clear();
  }
  withdrawn_.clear();
  by_identity_.clear();
  return link_causes(std::exchange(findings_, {}));
}

Finding& Findings::note(const RuleInfo& rule, const Sighting& sighting) {
  constexpr std::size_t kMostFindings = 50'000, kMostSightings = 1024;
  // A dump's nodes have no stacks, and only their serials tell them apart.
  const bool is_of_dump = sighting.call.stack == nullptr && sighting.call.entry_point == nullptr;
  Key key{&rule,
          {sighting.call.stack, sighting.call.entry_point,
           sighting.buffer != nullptr ? sighting.buffer->made.stack : nullptr, sighting.kernels[0], sighting.kernels[1],
           sighting.graph != nullptr ? sighting.graph->made.stack : nullptr, sighting.counterpart.stack,
           sighting.variety.data(), test_of(sighting)},
          {is_of_dump ? sighting.call.serial : 0, is_of_dump ? sighting.counterpart.serial : 0}};
  if (findings_.size() >= kMostFindings && !by_identity_.contains(key)) {
    note_blind_spot("there are more than the limit of 50,000 findings, and the rest were not told apart", true);
    key = {&rule, {}, {}};
  }
  TiedFinding*& known = by_identity_[key];
  if (known == nullptr) known = &findings_.emplace_back(TiedFinding{{.rule = &rule, .occurrences = 0}});
  // An occurrence that is left out here is shown or hidden with the rest, and hiding never changes a verdict.
  if (known->sightings.size() < kMostSightings) known->sightings.insert(sighting.ties);
  return known->finding;
}

const model::Test* Findings::test_of(const Sighting& sighting) const {
  if (tests_ == nullptr) return nullptr;
  if (sighting.when != 0) return tests_->at(sighting.when);
  return has_ended_ ? tests_->at(sighting.call.serial) : tests_->current();
}

void Findings::replace(Finding& finding, Finding made, const Sighting& sighting) const {
  if (const model::Test* test = test_of(sighting)) {
    made.tests = {test->id};
    made.is_allowed_by_test = test->allows(finding.rule->id);
    if (const model::Test* earlier = tests_->at(sighting.call.serial); earlier != nullptr && earlier->id != test->id)
      made.details.push_back({"this line ran in " + earlier->id});
  }
  made.rule = finding.rule;
  made.occurrences = finding.occurrences;
  made.level = sighting.level;
  made.call = sighting.call;
  made.counterpart = sighting.counterpart;
  made.variety = sighting.variety;
  if (const model::Allocation* buffer = sighting.buffer) {
    made.buffer = buffer->made;
    made.buffer_facts = {buffer->name, buffer->layout, buffer->begin, buffer->end(), buffer->is_pageable()};
  }
  if (sighting.graph != nullptr) made.graph_site = sighting.graph->made;
  for (const model::Kernel* kernel : made.kernels.empty() ? sighting.kernels : decltype(sighting.kernels){}) {
    if (kernel != nullptr) made.kernels.push_back(kernel);
  }
  finding = std::move(made);
}

}  // namespace graphlint::analyzers
