// Names the allocators that take memory from the driver and hand it out in pieces that no adapter reports.
#pragma once

#include <set>
#include <string_view>
#include <unordered_set>

#include "analyzers/findings.h"
#include "model/observer.h"

namespace graphlint::analyzers {

class UnseenAllocators final : public model::Observer {
 public:
  explicit UnseenAllocators(Findings& findings) : findings_(findings) {}

  void on_allocation(const model::Allocation& allocation) override;
  void on_process_end() override;

 private:
  Findings& findings_;
  std::unordered_set<const model::Stack*> examined_;
  std::set<std::string_view> with_adapters_;
  bool has_device_blocks_ = false;
};

}  // namespace graphlint::analyzers
