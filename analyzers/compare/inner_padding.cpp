#include "analyzers/compare/inner_padding.h"

namespace graphlint::analyzers {
namespace {

const RunLog::Form* form_as_written(const RunLog& log, RunLog::Index index) {
  const RunLog::Value& value = log.value(index);
  return !value.form->is_output() && value.source_count != 0 ? log.value(log.source(value, 0)).form : nullptr;
}

double ratio_of(const RunLog::Form& one, const RunLog::Form& other) {
  return static_cast<double>(one.layout->count()) / static_cast<double>(other.layout->count());
}

bool has_gaps(const model::Layout& layout) { return layout.pattern().width != layout.span(); }

}  // namespace

double padding_of(RunPair pair, RunLog::Index value, RunLog::Index reference_value) {
  return ratio_of(*pair.run.value(value).form, *pair.reference.value(reference_value).form);
}

bool shows_inner_padding(RunPair pair, RunLog::Index value, RunLog::Index reference_value) {
  const RunLog::Form &mine = *pair.run.value(value).form, &theirs = *pair.reference.value(reference_value).form;
  if (mine.layout->count() <= theirs.layout->count() || mine.layout->type() != theirs.layout->type()) return false;
  if (!differ_only_in_length(*mine.layout, *theirs.layout)) return true;
  const RunLog::Form *written = form_as_written(pair.run, value),
                     *also_written = form_as_written(pair.reference, reference_value);
  if (written == nullptr) return false;
  if (written->layout->count() == theirs.layout->count()) return has_gaps(*written->layout) && !has_gaps(*mine.layout);
  // The value may also repeat what was written, as an expanded index does.
  return also_written != nullptr && ratio_of(*written, *also_written) == ratio_of(mine, theirs) &&
         !differ_only_in_length(*written->layout, *also_written->layout);
}

}  // namespace graphlint::analyzers
