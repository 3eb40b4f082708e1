// Names the allocators that take memory from the driver and hand it out in pieces that no adapter reports.
#pragma once

#include <unordered_set>

#include "model/observer.h"

namespace graphlint::analyzers {

class UnseenAllocators final : public model::Observer {
 public:
  explicit UnseenAllocators(model::Process& process) : process_(process) {}

  void on_allocation(const model::Allocation& allocation) override;
  void on_process_end() override;

 private:
  model::Process& process_;
  std::unordered_set<const model::Stack*> examined_;
  bool has_pytorch_segments_ = false, has_device_blocks_ = false;
};

}  // namespace graphlint::analyzers
