#include "analyzers/steps/refusals.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/describe.h"
#include "analyzers/operand_words.h"

namespace graphlint::analyzers {
namespace {

bool comes_through_framework(const model::Call& call) {
  return call.stack != nullptr && (call.stack->has_python || call.stack->framework != nullptr);
}

// The user's own binary called CUDA, perhaps from a header such as Thrust's.
bool is_users_native_code(const model::Call& call) {
  const auto callers = std::span(call.stack->frames).subspan(call.stack->first_caller);
  return std::ranges::any_of(callers, [callers](const model::Frame* frame) {
    return frame->is_users() && frame->language == events::Language::kNative &&
           frame->module == callers.front()->module;
  });
}

// The driver's own, which is not ordered in a stream.
bool needs_idle_device(const model::Allocation& allocation) {
  using enum model::MemoryKind;
  return allocation.kind == kDevice || allocation.kind == kManaged || allocation.kind == kPinned;
}

std::string doer_of(const model::Worker& worker) {
  return operator_in(worker.scope) != nullptr || worker.kernel != nullptr ? describe(worker) : worker.call.name();
}

StepAction::Lesson lesson_of(const model::Action& download) {
  const model::OperatorCall* call = download.operator_call.get();
  if (call != nullptr && call->op->has_shape_from_data) return StepAction::Lesson::kShape;
  const bool is_flag = call != nullptr && call->tensors.size() == 1 && call->tensors[0].layout->type() == "bool";
  return is_flag ? StepAction::Lesson::kFlag : StepAction::Lesson::kValue;
}

// The question came from a few lines up in one of this call's functions, directly or through a helper or two. The
// framework's own questions guard nothing of the user's.
bool is_guarded_by(const model::Call& question, const model::Call& call) {
  constexpr std::uint32_t kNearLines = 10;
  constexpr int kNearFrames = 4;
  if (question.stack == nullptr || call.stack == nullptr) return false;
  int depth = 0;
  for (const model::Frame* asker : question.stack->frames) {
    if (asker->language != events::Language::kPython) continue;
    if (++depth == 2 && !asker->is_users() && asker != question.stack->model_line) return false;
    const auto same = std::ranges::find_if(call.stack->frames, [asker](const model::Frame* frame) {
      return frame->function_line == asker->function_line && frame->file == asker->file;
    });
    if (same != call.stack->frames.end()) return depth <= kNearFrames && (*same)->line - asker->line <= kNearLines;
  }
  return false;
}

}  // namespace

// A question guards one line.
void Refusals::report_wait(Obstacle obstacle) {
  obstacle.is_guarded = is_guarded_by(std::exchange(question_, {}), obstacle.worker.call);
  sink_(std::move(obstacle));
}

void Refusals::on_work(const model::Work& work) {
  const model::Action& action = work.action;
  copy_.reset();
  if (action.kind == model::NodeKind::kCopy) check_copy(action);
  if (copy_ && copy_->is_reported) return;
  if (action.kind == model::NodeKind::kCopy && action.is_synchronous)
    return sink_({Obstacle::Kind::kBlockingCopy, action.worker(), doer_of(action.worker()) + " takes no stream"});
  check_stream(work);
}

// A framework's work follows its current stream into a capture, but an extension's need not.
void Refusals::check_stream(const model::Work& work) {
  const model::Worker worker = work.action.worker();
  const bool is_legacy = work.stream.name.kind == model::StreamName::Kind::kLegacy;
  if (comes_through_framework(worker.call)) {
    const model::Operator* op = operator_in(worker.scope);
    if ((op != nullptr && op->framework != nullptr) || !is_users_native_code(worker.call)) {
      framework_is_on_legacy_ = is_legacy;
      return;
    }
    may_hide_legacy_work_ |= is_legacy && framework_is_on_legacy_;
    if (framework_is_on_legacy_) return;
  }
  if (is_legacy) sink_({Obstacle::Kind::kLegacyStream, worker, doer_of(worker) + " runs on the legacy stream"});
}

void Refusals::check_copy(const model::Action& copy) {
  const bool is_download = copies_to_host(copy);
  if (!is_download && !copies_from_host(copy)) return;
  const model::Use& host =
      *std::ranges::find(copy.uses, is_download ? model::Access::kWrite : model::Access::kRead, &model::Use::access);
  const model::Worker worker = copy.worker();
  copy_ = {is_download, false, extent_of(host.region), lesson_of(copy)};
  if (is_download) {
    if (!host.allocation || copy.is_synchronous) report_download(worker);
  } else if (copy.call.has(&model::Stack::in_vendor_library) && !copy.is_synchronous) {
    return;  // it keeps what it uploads for a graph
  } else if (!host.allocation) {
    copy_->is_reported = true;
    // The driver itself captures an asynchronous one, and reads that address again at every launch.
    const bool is_refused = copy.is_synchronous || comes_through_framework(copy.call);
    sink_({is_refused ? Obstacle::Kind::kPageableUpload : Obstacle::Kind::kHostSource, worker,
           fmt::format("{} uploads {} from memory that is not pinned", doer_of(worker), copy_->extent)});
  } else if (host.allocation->made.serial > log_.began && (!copy.operator_call || copy.operator_call->op->is_copy)) {
    sink_({Obstacle::Kind::kHostSource, worker,
           fmt::format("{} uploads {} that the CPU made in the same call", doer_of(worker), copy_->extent)});
  }
}

// The backward pass of a mask finds its elements again, and needs no fix of its own.
void Refusals::report_download(const model::Worker& worker) {
  copy_->is_reported = true;
  if (!log_.actions.empty()) log_.actions.back().lesson = copy_->lesson;
  if (copy_->lesson != StepAction::Lesson::kShape)
    return report_wait(
        {Obstacle::Kind::kReadBack, worker, fmt::format("{} reads {} back", doer_of(worker), copy_->extent)});
  if (!std::exchange(has_shape_from_data_, true) || !worker.call.has(&model::Stack::in_backward_pass))
    report_wait({Obstacle::Kind::kShapeFromData, worker, doer_of(worker) + " waits to learn the size of its result"});
}

void Refusals::on_wait(const model::Call& call, std::size_t line) {
  if (call.only_asks() && (call.has(&model::Stack::adapts_to_capture) || call.has(&model::Stack::in_vendor_library)))
    return;
  StepAction* latest = copy_ && !log_.actions.empty() ? &log_.actions.back() : nullptr;
  if (latest != nullptr && latest->line == line) {
    if (copy_->is_reported) return;
    if (copy_->is_download) return report_download(latest->worker);
    return sink_({Obstacle::Kind::kBlockingCopy, latest->worker, doer_of(latest->worker) + " waits for its upload"});
  }
  if (latest != nullptr && copy_->is_download && !copy_->is_reported) latest->lesson = copy_->lesson;
  report_wait({Obstacle::Kind::kWait,
               {.call = call},
               call.name() + (call.only_asks() ? " asks how far the GPU is" : " waits here")});
}

// A framework's allocator knows how to grow during a capture.
void Refusals::on_allocation(const model::Allocation& allocation) {
  const model::Call& call = allocation.made;
  if (needs_idle_device(allocation) && (!comes_through_framework(call) || is_users_native_code(call)))
    sink_({Obstacle::Kind::kAllocation, {.call = call}, call.name() + " allocates " + format_bytes(allocation.size)});
}

void Refusals::on_release(const model::Allocation& allocation) {
  if (needs_idle_device(allocation) && allocation.released) {
    sink_({Obstacle::Kind::kAllocation,
           {.call = *allocation.released},
           allocation.released->name() + " frees " + format_bytes(allocation.size)});
  }
}

// An optimiser that is not capturable counts its steps on the CPU.
void Refusals::on_host_effect(const model::HostEffect& effect) {
  if (effect.capture != nullptr || (has_uncapturable_optimiser_ && effect.call.has(&model::Stack::in_optimiser)))
    return;
  sink_({Obstacle::Kind::kHostEffect,
         {.call = effect.call},
         fmt::format("{} changes `{}` ({}) on the CPU", effect.op.name,
                     effect.op.arguments[effect.tensor.argument].name, effect.tensor.layout->text())});
}

void Refusals::on_uncapturable_optimiser(const model::Call& call) {
  has_uncapturable_optimiser_ = true;
  sink_({Obstacle::Kind::kOptimiser,
         {.call = {.stack = call.stack, .serial = call.serial}},
         call.name() + " is not capturable"});
}

}  // namespace graphlint::analyzers
