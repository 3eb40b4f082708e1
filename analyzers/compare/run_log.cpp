#include "analyzers/compare/run_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>

#include "analyzers/operand_words.h"
#include "model/frameworks/framework.h"
#include "model/text_match.h"
#include "trace/error.h"

namespace graphlint::analyzers {
namespace {

using OperandRole = model::OperandValues::Role;
using Transfer = RunLog::Site::Transfer;

Transfer transfer_of(const model::Action& action) {
  if (action.kind != model::NodeKind::kCopy) return Transfer::kNone;
  return copies_to_host(action)     ? Transfer::kDownload
         : copies_from_host(action) ? Transfer::kUpload
                                    : Transfer::kOnDevice;
}

bool draws_random_numbers(const model::ActionValues& action) {
  if (!action.has_operator_tensors) {
    return action.action->kernel != nullptr &&
           model::contains_any(action.action->kernel->full_name,
                               {"curand", "Rand", "_rand", "rand_", "random", "hilox"});
  }
  const model::OperatorCall& call = *action.action->operator_call;
  return call.op->framework != nullptr && call.op->framework->is_random != nullptr &&
         call.op->framework->is_random(call);
}

// A capture keeps it in another form, and it holds whatever was there if nothing is drawn.
bool is_generator_state(const model::ActionValues& action, const model::OperandValues& operand) {
  if (!action.has_operator_tensors) return false;
  const model::Operator& op = *action.action->operator_call->op;
  return operand.role == OperandRole::kResult ? op.returns_generator_state && !operand.layout->is_float()
                                              : std::ranges::count(op.generator_arguments, operand.argument) != 0;
}

// A library picks its kernels by size, so an operator goes by its own name. A copy can be a kernel or not.
std::string name_in_any_run(const RunLog::Site& site) {
  const model::Scope* scope = site.worker.scope;
  const std::string_view name = site.is_operator                   ? std::string_view(scope->op->name)
                                : site.worker.kernel != nullptr    ? site.worker.kernel->short_name
                                : site.transfer != Transfer::kNone ? "copy"
                                                                   : std::string_view("memset");
  return fmt::format("{} {} {}", name,
                     site.transfer == Transfer::kUpload     ? 'u'
                     : site.transfer == Transfer::kDownload ? 'd'
                                                            : '-',
                     scope != nullptr && scope->module != nullptr ? *scope->module : "");
}

}  // namespace

std::size_t RunLog::Form::Hash::operator()(const Form& form) const {
  return std::hash<const void*>()(form.layout) * 31 + std::hash<const void*>()(form.buffer_made) * 7 +
         std::hash<const void*>()(form.buffer_name) + form.buffer_size + form.argument;
}

void RunLog::add(const model::Reading& reading) {
  if (!reading.has_fingerprints) return;
  if (std::max({rows_.size(), values_.size(), sources_.size()}) > kNone / 2)
    throw Error("a process has more than the limit of 2 billion fingerprints, which cannot be compared");
  rows_.insert(rows_.end(), reading.rows.begin(), reading.rows.end());
  if (reading.launch != nullptr &&
      (launches_.empty() || launches_.back().launched.call.serial != reading.launch->call.serial))
    launches_.push_back({*reading.launch, size()});
  for (const model::ActionValues& action : reading.actions) {
    items_.push_back({&site_of(action), value_count(),
                      reading.launch != nullptr ? static_cast<Index>(launches_.size() - 1) : kNone});
    for (const model::OperandValues& operand : action.operands) {
      if (operand.role != OperandRole::kBefore && !is_generator_state(action, operand)) add_value(action, operand);
    }
    for (const model::Use* use : inputs_left_out(action))
      add_value({}, use, use->region.address, use->is_bounded() ? model::end_of(use->region) : use->allocation->end());
    for (Index index = items_.back().first_value; index < value_count(); ++index) {
      const Value& value = values_[index];
      if (value.form->is_output())
        written_.assign(value.address, value.address + value.form->layout->span(),
                        {index, buffers_[index - items_.back().first_value]});
    }
    buffers_.clear();
  }
  if (reading.launch != nullptr) launches_.back().end = size();
}

std::uint32_t RunLog::digest(Index value) const {
  const Value& whole = values_[value];
  std::uint32_t digest = 0;
  for (std::uint64_t number = 0; number * whole.form->row_size < whole.form->layout->count(); ++number)
    digest += row(whole.rows, number).hash;
  return digest;
}

const RunLog::Site& RunLog::site_of(const model::ActionValues& action) {
  Site site{action.worker(), scalars_of(action), action.action->grid};
  site.threads_in_block = action.action->block.x * action.action->block.y * action.action->block.z;
  site.transfer = transfer_of(*action.action);
  site.is_operator = action.has_operator_tensors && operator_in(site.worker.scope) != nullptr;
  const auto identity_of = [](const Site& one) {
    return std::tuple(one.worker.call.stack, one.worker.scope, one.worker.kernel, one.worker.node, one.grid.x,
                      one.grid.y, one.grid.z, one.threads_in_block, one.transfer, one.is_operator);
  };
  std::size_t hash = boost::hash_value(identity_of(site));
  for (const Scalar& scalar : site.scalars) boost::hash_combine(hash, scalar.bits);
  for (auto known = sites_.find(hash); known != sites_.end() && known->first == hash; ++known) {
    if (identity_of(known->second) == identity_of(site) && known->second.scalars == site.scalars) return known->second;
  }
  const model::Frame* line = site.worker.call.location();
  const std::string name = name_in_any_run(site);
  site.what = intern(name);
  site.where =
      intern(line != nullptr ? fmt::format("{} {}:{}", name, line->file.substr(line->file.rfind('/') + 1), line->line)
                             : name + " ?");
  site.is_random = draws_random_numbers(action);
  return sites_.emplace(hash, std::move(site))->second;
}

RunLog::Index RunLog::intern(std::string name) {
  const auto [entry, is_new] = indices_.try_emplace(std::move(name), names_.size());
  if (is_new) names_.push_back(&entry->first);
  return entry->second;
}

void RunLog::add_value(const model::ActionValues& action, const model::OperandValues& operand) {
  const bool is_whole = is_touched_whole(action, operand);
  add_value({operand.layout, operand.row_size, operand.role, operand.argument, is_whole,
             operand.is_output() && !ignores_old_contents(action, operand)},
            action.use_of(operand), operand.address, operand.end());
  Value& value = values_.back();
  if (operand.is_output() && value.form->depends_on_old()) {
    const auto before = std::ranges::find_if(action.operands, [&operand](const model::OperandValues& other) {
      return other.role == OperandRole::kBefore && other.address == operand.address && other.layout == operand.layout &&
             other.row_size == operand.row_size;
    });
    const Value* source = value.source_count != 0 ? &values_[this->source(value, 0)] : nullptr;
    if (before != action.operands.end()) {
      value.rows_before = static_cast<Index>(before->first_row);
    } else if (source != nullptr && source->address == value.address && source->form->layout == operand.layout &&
               source->form->row_size == operand.row_size) {
      value.rows_before = source->rows;
    }
  }
  value.rows = static_cast<Index>(operand.first_row);
}

// What an earlier buffer left at the same addresses is no source of an output.
void RunLog::add_value(Form form, const model::Use* use, model::Address begin, model::Address end) {
  constexpr std::size_t kMostSources = 8, kMostVisited = 256;
  const model::Allocation* buffer = use != nullptr ? use->allocation.get() : nullptr;
  if (buffer != nullptr) {
    form.is_weight = buffer->is_weight;
    form.buffer_size = buffer->size;
    form.buffer_made = buffer->made.stack;
    form.buffer_name = !buffer->name.empty() ? names_[intern(buffer->name)] : nullptr;
  }
  const auto number = buffers_.emplace_back(buffer != nullptr ? static_cast<std::uint32_t>(buffer->number) : 0);
  found_.clear();
  if (form.depends_on_old()) {
    written_.visit_overlapping(begin, end, [&](const Written& written) {
      if (!form.is_output() || written.buffer == number || written.buffer == 0 || number == 0)
        found_.push_back(written.value);
      return found_.size() < kMostVisited;
    });
  }
  std::ranges::sort(found_, std::greater());
  found_.erase(std::unique(found_.begin(), found_.end()), found_.end());
  found_.resize(std::min(found_.size(), kMostSources));
  values_.push_back({.address = begin,
                     .form = &*forms_.insert(form).first,
                     .item = size() - 1,
                     .first_source = static_cast<Index>(sources_.size()),
                     .offset = buffer != nullptr ? static_cast<std::uint32_t>(begin - buffer->begin) : 0,
                     .source_count = static_cast<std::uint8_t>(found_.size())});
  std::ranges::copy(found_, std::back_inserter(sources_));
}

}  // namespace graphlint::analyzers
