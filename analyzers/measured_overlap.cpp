#include "analyzers/measured_overlap.h"

#include <fmt/core.h>

namespace graphlint::analyzers {
namespace {

// Memory that the program never asked for, in a library's kernel, is the library's business.
bool is_librarys_own(const model::Worker& worker, const model::Use& use) {
  return !use.allocation && worker.call.has(&model::Stack::in_vendor_library);
}

bool is_word(const model::Use& use) { return use.region.width * use.region.height <= sizeof(model::Address); }

}  // namespace

Contact judge_overlap(const model::Worker& one, const model::Use& ones, const model::Worker& other,
                      const model::Use& others) {
  if (!ones.is_exact() || !others.is_exact() || !(ones.is_measured() || others.is_measured()))
    return Contact::kUnmeasured;
  for (const auto& [polling, writing] : {std::pair(&ones, &others), {&others, &ones}}) {
    if (!polling->may_poll || !writing->may_write()) continue;
    const bool is_one_word = is_word(*polling) && is_word(*writing);
    // A memset, a copy or a whole array's stores beside atomics clear a sum, and raise no flag.
    if (polling->is_atomic && !writing->is_atomic && !(writing->is_measured() && is_one_word)) continue;
    return is_one_word ? Contact::kFlag : Contact::kHandshake;
  }
  if (is_librarys_own(one, ones) || is_librarys_own(other, others)) return Contact::kHandshake;
  return ones.is_atomic && others.is_atomic ? Contact::kApart : Contact::kRace;
}

model::Region common_span(const model::Use& one, const model::Use& other) {
  const model::Address begin = std::max(one.region.address, other.region.address);
  return {begin, std::min(model::end_of(one.region), model::end_of(other.region)) - begin};
}

Detail describe_overlap(const model::Use& one, const model::Use& other, std::uint64_t launch) {
  const model::Region span = common_span(one, other);
  const model::Address first = one.allocation ? span.address - one.allocation->begin : 0;
  const bool has_gaps = one.region.height > 1 || other.region.height > 1;
  return {fmt::format("measured in launch {}: both touch {}bytes {} to {} of it", launch, has_gaps ? "some of " : "",
                      first, first + span.width - 1)};
}

Detail suggest_footprints() { return {"--probe footprints measures which bytes they touch"}; }

}  // namespace graphlint::analyzers
