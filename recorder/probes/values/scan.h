// What the values probe computes. It is compiled for the GPU through scan.cu, and for the host in tests.
// After a change, run scripts/make-ptx.
#pragma once

#include <cstdint>
#include <cstring>

#include "recorder/probes/anywhere.h"

namespace graphlint::recorder::values {

constexpr unsigned kThreads = 256, kMostDimensions = 6, kJobsInArguments = 6, kUploadWords = 480, kMostPlans = 1 << 16;
constexpr std::uint32_t kNoNan = (1U << 30U) - 1;

// A float is brought to float32's layout by a shift and a scale. An integer's shift brings its sign to the top.
struct Format {
  enum class Kind : std::uint32_t { kInteger, kFloat, kDouble };
  Kind kind = Kind::kInteger;
  std::uint32_t bytes = 1;
  std::uint32_t shift = 0, sign = 0;
  std::uint32_t infinity = UINT32_MAX, first_nan = UINT32_MAX;  // without the sign
  std::uint32_t has_no_negative_zero = 0;                       // because that is its NaN
  float scale = 1;
};

// One operand. Its elements are cut into rows, and those into parts. A block of threads sums a part into a slot.
struct Job {
  std::uint64_t address, count, row_size;
  std::uint32_t part_size, parts_in_row, first_slot, dimensions;
  Format format;
  std::uint64_t sizes[kMostDimensions], strides[kMostDimensions];  // innermost first
};

struct Sums {
  std::uint32_t hash = 0, first_nan = kNoNan, has_infinity = 0;
  float squares = 0, signed_sums[4] = {};
};

// No word of a written slot is zero, so the host can tell when it has arrived, and the device needs no fence.
struct alignas(32) Slot {
  std::uint64_t words[4];
};

// Neighbouring jobs, whose slots follow each other.
struct Run {
  std::uint32_t first_job, end_job, first_slot, end_slot;
};

struct JobsInArguments {
  Run run;
  Job jobs[kJobsInArguments];
};

struct Upload {
  std::uint64_t words[kUploadWords];
};

// Where an executable's sites find their work. All zero while no launch of it is to be read.
struct Header {
  std::uint64_t slots, runs, jobs;
};

template <class To, class From>
GRAPHLINT_ANYWHERE To same_bits(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

GRAPHLINT_ANYWHERE std::uint32_t scramble(std::uint32_t bits) {
  bits = (bits ^ bits >> 16U) * 0x7feb352dU;
  bits = (bits ^ bits >> 15U) * 0x846ca68bU;
  return bits ^ bits >> 16U;
}

GRAPHLINT_ANYWHERE void add(Sums& sums, const Sums& more) {
  sums.hash += more.hash;
  sums.first_nan = more.first_nan < sums.first_nan ? more.first_nan : sums.first_nan;
  sums.has_infinity |= more.has_infinity;
  sums.squares += more.squares;
  GRAPHLINT_UNROLL
  for (unsigned which = 0; which < 4; ++which) sums.signed_sums[which] += more.signed_sums[which];
}

// No sum is a NaN, so none has all of its bits set.
GRAPHLINT_ANYWHERE Slot pack(const Sums& sums) {
  const auto pair = [](float low, float high) {
    return ~(same_bits<std::uint32_t>(low) | std::uint64_t{same_bits<std::uint32_t>(high)} << 32U);
  };
  return {{sums.hash | std::uint64_t{sums.first_nan | sums.has_infinity << 30U | 1U << 31U} << 32U,
           pair(sums.squares, 0), pair(sums.signed_sums[0], sums.signed_sums[1]),
           pair(sums.signed_sums[2], sums.signed_sums[3])}};
}

GRAPHLINT_ANYWHERE Sums unpack(const Slot& slot) {
  const auto half = [&slot](unsigned word, unsigned shift) {
    return same_bits<float>(static_cast<std::uint32_t>(~slot.words[word] >> shift));
  };
  const auto flags = static_cast<std::uint32_t>(slot.words[0] >> 32U);
  return {static_cast<std::uint32_t>(slot.words[0]),
          flags & kNoNan,
          flags >> 30U & 1U,
          half(1, 0),
          {half(2, 0), half(2, 32), half(3, 0), half(3, 32)}};
}

struct Element {
  float value;
  bool is_nan, is_infinite;
};

GRAPHLINT_ANYWHERE Element decode(std::uint64_t bits, const Format& format) {
  if (format.kind == Format::Kind::kFloat) {
    const std::uint32_t magnitude = static_cast<std::uint32_t>(bits) & ~format.sign;
    const float size = same_bits<float>(magnitude << format.shift) * format.scale;
    return {magnitude != bits ? -size : size,
            magnitude >= format.first_nan || (format.has_no_negative_zero != 0 && bits == format.sign),
            magnitude == format.infinity};
  }
  if (format.kind == Format::Kind::kDouble) {
    constexpr std::uint64_t kInfinity = std::uint64_t{0x7ff} << 53U;
    return {static_cast<float>(same_bits<double>(bits)), bits << 1U > kInfinity, bits << 1U == kInfinity};
  }
  return {static_cast<float>(static_cast<std::int64_t>(bits << format.shift) >> format.shift), false, false};
}

// Huge values are left out of the sums, since masks hold them and their squares would overflow.
GRAPHLINT_ANYWHERE void add_element(Sums& sums, std::uint64_t bits, const Format& format, std::uint64_t position,
                                    std::uint32_t place_in_part) {
  const Element element = decode(bits, format);
  const std::uint32_t key = scramble(static_cast<std::uint32_t>(position) + 1);
  if (element.value == 0 && format.kind != Format::Kind::kInteger && !element.is_nan) bits = 0;  // of either sign
  const auto high = static_cast<std::uint32_t>(bits >> 32U);
  sums.hash += scramble(key + static_cast<std::uint32_t>(bits) + high * 0x9e3779b1U);
  if (element.is_nan && place_in_part < sums.first_nan) sums.first_nan = place_in_part;
  sums.has_infinity |= element.is_infinite ? 1 : 0;
  const bool counts = !element.is_nan && !element.is_infinite && element.value < 0x1p55F && element.value > -0x1p55F;
  const std::uint32_t value = counts ? same_bits<std::uint32_t>(element.value) : 0;
  sums.squares += same_bits<float>(value) * same_bits<float>(value);
  GRAPHLINT_UNROLL
  for (unsigned which = 0; which < 4; ++which)
    sums.signed_sums[which] += same_bits<float>(value ^ (key << which & 1U << 31U));
}

GRAPHLINT_ANYWHERE std::uint64_t offset_of(const Job& job, std::uint64_t position) {
  std::uint64_t offset = 0;
  unsigned dimension = 0;
  GRAPHLINT_KEEP_LOOP
  for (; dimension + 1 < job.dimensions; ++dimension) {
    const std::uint64_t outer = position / job.sizes[dimension];
    offset += (position - outer * job.sizes[dimension]) * job.strides[dimension];
    position = outer;
  }
  return offset + position * job.strides[dimension];
}

constexpr unsigned kLoadsAtOnce = 4;

// All loads are on their way before the first is needed.
template <class Bits>
GRAPHLINT_ANYWHERE void load(std::uint64_t address, const std::uint64_t (&offsets)[kLoadsAtOnce],
                             std::uint64_t (&bits)[kLoadsAtOnce]) {
  const auto* elements = reinterpret_cast<const Bits*>(address);  // NOLINT(performance-no-int-to-ptr)
  GRAPHLINT_UNROLL
  for (unsigned which = 0; which < kLoadsAtOnce; ++which) bits[which] = elements[offsets[which]];
}

GRAPHLINT_ANYWHERE Sums sum_elements(const Job& job, std::uint64_t first, std::uint32_t count, unsigned thread) {
  const Format format = job.format;
  const bool is_contiguous = job.dimensions == 1 && job.strides[0] == 1;
  Sums sums;
  for (std::uint32_t place = thread; place < count; place += kLoadsAtOnce * kThreads) {
    std::uint64_t offsets[kLoadsAtOnce], bits[kLoadsAtOnce];
    GRAPHLINT_UNROLL
    for (unsigned which = 0; which < kLoadsAtOnce; ++which) {
      const std::uint64_t position = first + (place + which * kThreads < count ? place + which * kThreads : place);
      offsets[which] = is_contiguous ? position : offset_of(job, position);
    }
    if (format.bytes == 1)
      load<std::uint8_t>(job.address, offsets, bits);
    else if (format.bytes == 2)
      load<std::uint16_t>(job.address, offsets, bits);
    else if (format.bytes == 4)
      load<std::uint32_t>(job.address, offsets, bits);
    else
      load<std::uint64_t>(job.address, offsets, bits);
    GRAPHLINT_UNROLL
    for (unsigned which = 0; which < kLoadsAtOnce; ++which) {
      const std::uint32_t own = place + which * kThreads;
      if (own < count) add_element(sums, bits[which], format, first + own, own);
    }
  }
  return sums;
}

// One thread's share of a part.
GRAPHLINT_ANYWHERE Sums sum_part(const Job& job, std::uint32_t part, unsigned thread) {
  const std::uint64_t row_begin = part / job.parts_in_row * job.row_size;
  const std::uint64_t row_end = row_begin + job.row_size < job.count ? row_begin + job.row_size : job.count;
  const std::uint64_t first = row_begin + std::uint64_t{part % job.parts_in_row} * job.part_size;
  if (first >= row_end) return {};
  const auto count = static_cast<std::uint32_t>(row_end - first < job.part_size ? row_end - first : job.part_size);
  return sum_elements(job, first, count, thread);
}

GRAPHLINT_ANYWHERE const Job& job_of_slot(const Job* jobs, Run run, std::uint32_t slot) {
  while (run.end_job - run.first_job > 1) {
    const std::uint32_t middle = run.first_job + (run.end_job - run.first_job) / 2;
    if (jobs[middle].first_slot <= slot) {
      run.first_job = middle;
    } else {
      run.end_job = middle;
    }
  }
  return jobs[run.first_job];
}

}  // namespace graphlint::recorder::values
