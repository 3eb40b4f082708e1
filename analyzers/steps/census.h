// Counts the step's calls and what they cost the host, or else finds what the user may have meant.
#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "model/process.h"

namespace graphlint::analyzers {

class StepCensus final : public model::Observer {
 public:
  StepCensus(const model::Process& process, model::ProcessFacts::StepFacts& facts) : process_(process), facts_(facts) {}

  void on_work(const model::Work& work) override;
  void on_step_ended(const model::Step& step) override;
  void on_step_offered(const events::StepOffered& offered) override;
  void on_process_end() override;

 private:
  struct Cost {
    std::uint64_t launches = 0, nanoseconds = 0, waiting_nanoseconds = 0;
    [[nodiscard]] std::uint64_t busy() const { return nanoseconds - waiting_nanoseconds; }
  };

  void suggest_functions();

  const model::Process& process_;
  model::ProcessFacts::StepFacts& facts_;
  std::map<events::ThreadId, std::uint64_t> launches_;  // of each open call
  std::vector<Cost> costs_;                             // of the latest calls
  std::set<std::string> repeated_functions_;
  std::unordered_map<const model::Stack*, std::uint64_t> launches_by_stack_;
};

}  // namespace graphlint::analyzers
