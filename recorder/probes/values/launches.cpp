#include "recorder/probes/values/launches.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>

#include "recorder/core/session.h"
#include "recorder/core/threads.h"
#include "recorder/core/wanted_probes.h"
#include "recorder/driver/contexts.h"
#include "recorder/driver/layouts.h"
#include "recorder/probes/memory.h"

namespace graphlint::recorder::values {
namespace {

using probes::commands;
constexpr std::size_t kNone = probes::Outline::kNone;

// A header and its event serve one plan after another.
struct Headers {
  struct OfContext {
    std::vector<std::uint32_t> spares;
    std::vector<CUevent> events;
  };
  std::unordered_map<events::ContextId, OfContext> by_context;
};

// Not the recorder's, under which plans end.
constinit std::mutex header_mutex;

struct Plans {
  std::unordered_map<CUgraphExec, std::shared_ptr<Plan>> by_handle;
};

constinit std::atomic<std::uint64_t> number_of_latest_launch = 0;

std::size_t site_ahead_of(std::size_t node) { return 2 * node; }
std::size_t site_behind(std::size_t node) { return 2 * node + 1; }

std::uint64_t slots_for(const Targets& targets) {
  const std::lock_guard lock(recorder_mutex());
  std::uint64_t slots = 0;
  for (const Target& target : targets)
    slots += cut(target.address, recorder::locked::layout_of(target.layout)).value_or(Cut{}).slots;
  return slots;
}

// Through kernels' arguments, since a copy from pageable memory could wait for the stream.
bool upload(const Kernels& kernels, CUstream stream, CUdeviceptr to, std::span<const std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size(); done += sizeof(Upload)) {
    Upload piece{};
    const std::size_t size = std::min(sizeof piece, bytes.size() - done);
    std::memcpy(&piece, bytes.data() + done, size);
    if (!probes::launch(kernels.upload, 1, kUploadWords, stream, to + done, std::uint64_t{size / sizeof(std::uint64_t)},
                        piece))
      return false;
  }
  return true;
}

}  // namespace

struct Plan::Table {
  Scans scans;
  probes::WordsRef words{};  // a run for each site, and then the jobs
  CUdeviceptr jobs = 0;
};

std::shared_ptr<Plan> Plan::make(const Kernels& kernels, const std::vector<CUgraphNode>& nodes) {
  std::unique_lock lock(header_mutex);
  Headers::OfContext& headers = process_state<Headers>().by_context[this_thread().context];
  if (headers.spares.empty() && headers.events.size() < kMostPlans) {
    headers.spares.push_back(static_cast<std::uint32_t>(headers.events.size()));
    headers.events.push_back(nullptr);
  }
  if (headers.spares.empty()) return nullptr;
  const std::uint32_t header = headers.spares.back();
  headers.spares.pop_back();
  CUevent event = headers.events[header];
  lock.unlock();
  auto plan = std::make_shared<Plan>(kernels, header, nodes);
  plan->last_launch_ = event;
  return plan;
}

Plan::Plan(const Kernels& kernels, std::uint32_t header, const std::vector<CUgraphNode>& nodes)
    : kernels_(kernels),
      context_(this_thread().context),
      header_(header),
      nodes_(nodes.size()),
      is_disabled_(nodes.size()) {
  for (std::size_t number = 0; number < nodes.size(); ++number) numbers_[nodes[number]] = number;
}

// A launch that was not read may still be running, and would take the next owner's work for its own.
Plan::~Plan() {
  if (has_unread_launch_) return;
  const std::lock_guard lock(header_mutex);
  Headers::OfContext& headers = process_state<Headers>().by_context[context_];
  headers.events[header_] = last_launch_;
  headers.spares.push_back(header_);
}

void Plan::set_node(CUgraphNode node, NodeTargets targets) {
  if (const auto number = numbers_.find(node); number != numbers_.end())
    nodes_[number->second].targets = std::move(targets);
  table_ = nullptr;
}

void Plan::enable_node(CUgraphNode node, bool is_enabled) {
  if (const auto number = numbers_.find(node); number != numbers_.end()) is_disabled_[number->second] = !is_enabled;
  table_ = nullptr;
}

std::optional<Request> Plan::open(CUstream stream) {
  refresh_current_context();
  if (this_thread().context != context_ || !probes::runs_work_at_once(stream) || !wait_for_last_launch(stream) ||
      !upload_table(stream))
    return std::nullopt;
  const probes::WordsRef slots = take_slots(table_->scans.words() + 1);
  if (!slots || !probes::launch(kernels_.open, 1, 1, stream, std::uint64_t{header_},
                                Header{slots->device, table_->words->device, table_->jobs}))
    return std::nullopt;
  return Request{{table_, &table_->scans}, slots, false, shared_from_this()};
}

void Plan::close(CUstream stream, std::optional<Request> request, CUgraphExec launched) {
  if (launched != nullptr) number_of_latest_launch = ++launches_;
  if (!request) {
    has_unread_launch_ |= launched != nullptr;
    if (launched != nullptr)
      report_blind_spot("the values probe could not follow a launch into its stream", Loss::kIncomplete);
    return;
  }
  probes::launch(kernels_.close, 1, 1, stream, std::uint64_t{header_},
                 request->slots->device_address(request->slots->count - 1));
  commands().record_event(last_launch_, stream);
  request->wants_fingerprints = launches_ >= wanted_probes().first_launch && launches_ <= wanted_probes().last_launch;
  submit(launched != nullptr ? std::optional(events::ValuesAsked{handle_of(launched)}) : std::nullopt, stream,
         std::move(*request));
}

// CUDA runs an executable's launches one after the other in any case, so this orders nothing new.
bool Plan::wait_for_last_launch(CUstream stream) {
  if (launches_ != 0 && last_launch_ != nullptr)
    return commands().wait_for_event(stream, last_launch_, 0) == CUDA_SUCCESS;
  const probes::RelaxedCaptureMode relaxed;
  return last_launch_ != nullptr || commands().create_event(&last_launch_, CU_EVENT_DISABLE_TIMING) == CUDA_SUCCESS;
}

// After memory has come or gone, most tables turn out as they were.
bool Plan::upload_table(CUstream stream) {
  std::unique_lock lock(recorder_mutex());
  if (table_ && memory_version_ == probes::locked::memory_version()) return true;
  memory_version_ = probes::locked::memory_version();
  std::vector<Run> runs;
  const std::shared_ptr<Table> table = make_table(runs);
  lock.unlock();
  const std::vector<Job> jobs = table->scans.jobs();
  const auto run_bytes = std::as_bytes(std::span(runs)), job_bytes = std::as_bytes(std::span(jobs));
  if (table_ && std::ranges::equal(jobs, table_->scans.jobs(), {}, &Job::address, &Job::address)) return true;
  table_ = nullptr;
  table->words = probes::take_device_words((run_bytes.size() + job_bytes.size()) / sizeof(std::uint64_t));
  if (!table->words) return false;
  table->jobs = table->words->device + run_bytes.size();
  if (upload(kernels_, stream, table->words->device, run_bytes) && upload(kernels_, stream, table->jobs, job_bytes))
    table_ = table;
  return table_ != nullptr;
}

std::shared_ptr<Plan::Table> Plan::make_table(std::vector<Run>& runs) const {
  std::vector<events::Region> allocations;
  for (const Node& node : nodes_) {
    if (node.targets.allocation && node.targets.context == context_) allocations.push_back(*node.targets.allocation);
  }
  auto table = std::make_shared<Table>(Table{Scans(context_, std::move(allocations))});
  const auto add = [&](std::size_t node, Targets NodeTargets::*which) {
    if (node != kNone && !is_disabled_[node])
      table->scans.add(static_cast<std::uint32_t>(node), nodes_[node].targets.*which);
  };
  const auto end_site = [&] { runs.push_back(table->scans.run_since(runs.empty() ? Run{} : runs.back())); };
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    add(nodes_[node].previous, &NodeTargets::after);
    add(node, &NodeTargets::before);
    end_site();
    if (nodes_[node].has_site_behind) add(node, &NodeTargets::after);
    end_site();
  }
  return table;
}

Draft::Draft(Plan& plan, std::size_t first, const std::vector<CUgraphNode>& nodes) : plan_(plan), first_(first) {
  for (CUgraphNode node : nodes) nodes_.push_back({targets_of(node)});
}

probes::KernelCall Draft::fit(const probes::Site& site) {
  std::uint64_t slots = site.ended != kNone ? slots_for(nodes_[site.ended - first_].targets.after) : 0;
  if (site.begins != kNone) {
    nodes_[site.begins - first_].previous = site.ended;
    slots += slots_for(nodes_[site.begins - first_].targets.before);
  } else {
    nodes_[site.ended - first_].has_site_behind = true;
  }
  const std::size_t number = site.begins != kNone ? site_ahead_of(site.begins) : site_behind(site.ended);
  return {plan_.kernels_.scan_site, {plan_.header_, number}, blocks_for(slots), kThreads};
}

void Draft::commit() {
  std::ranges::move(nodes_, plan_.nodes_.begin() + static_cast<std::ptrdiff_t>(first_));
  plan_.table_ = nullptr;
}

void set_plan(CUgraphExec exec, std::shared_ptr<Plan> plan) {
  const std::lock_guard lock(recorder_mutex());
  auto& plans = process_state<Plans>().by_handle;
  plans.erase(exec);
  if (plan) plans[exec] = std::move(plan);
}

std::shared_ptr<Plan> plan_of(CUgraphExec exec) {
  const std::lock_guard lock(recorder_mutex());
  const auto& plans = process_state<Plans>().by_handle;
  const auto found = plans.find(exec);
  return found != plans.end() ? found->second : nullptr;
}

bool is_among_chosen_launches() {
  const std::uint64_t latest = number_of_latest_launch;
  return latest + 1 >= wanted_probes().first_launch && latest <= wanted_probes().last_launch;
}

}  // namespace graphlint::recorder::values
