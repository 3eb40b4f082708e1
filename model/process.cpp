#include "model/process.h"

namespace graphlint::model {

Process::Process(ProcessFacts& facts, Symbols& symbols, const UserCode& user_code, std::uint32_t first_graph)
    : facts_(facts),
      calls_(symbols, user_code),
      operators_(calls_, symbols),
      graphs_(facts, calls_, observers_, streams_, memory_, actions_, first_graph) {}

void Process::finish(const events::ProcessEnded& ended) {
  facts_.ending = ended.how;
  facts_.stopped_by_job = ended.stopped_by_job;
  const bool could_have_ended_them = ended.how == events::ProcessEnded::How::kFinished && !failures_.has_faulted();
  captures_.close_all(could_have_ended_them ? Capture::Ending::kNeverEnded : Capture::Ending::kInterrupted);
  steps_.finish();
  graphs_.finish();
  executables_.finish();
  if (!failures_.has_faulted()) progress_.finish();
  if (hazards_.has_skipped_any())
    facts_.note_blind_spot(
        "there were too many unfinished accesses at once, and races with the oldest were not checked");
  observers_.notify(&Observer::on_process_end);
}

}  // namespace graphlint::model
