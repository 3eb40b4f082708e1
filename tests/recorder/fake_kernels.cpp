// The kernels that do something in the fake driver: the probes', on the host, and those that a test defines.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "recorder/probes/footprints/table.h"
#include "recorder/probes/values/scan.h"
#include "tests/recorder/fake_graphs.h"
#include "tests/support/host_scan.h"

namespace {

using namespace graphlint::recorder::values;  // NOLINT(google-build-using-namespace)
namespace footprints = graphlint::recorder::footprints;
using Words = const std::uint64_t*;

std::atomic<std::uint64_t> ticks = 0;
std::array<Header, 1024> headers{};

template <class T>
T* at(std::uint64_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}
std::atomic_ref<std::uint64_t> word(std::uint64_t address) { return std::atomic_ref(*at<std::uint64_t>(address)); }

template <class T>
T argument(Words words) {
  T value;
  std::memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}

void scan_site(Words words) {
  if (const Header header = headers.at(words[0]); header.slots != 0)
    scan_on_host(at<Job>(header.jobs), at<Run>(header.runs)[words[1]], at<Slot>(header.slots));
}

struct ProbeKernel : FakeKernel {
  FakeBody body;
};
const auto kProbeKernels = std::to_array<ProbeKernel>({
    {{"graphlint_idle", 2}, [](Words) {}},
    {{"graphlint_count", 1}, [](Words words) { ++word(words[0]); }},
    {{"graphlint_step", 2}, [](Words words) { word(words[0]) = 0, word(words[1]) = ++ticks; }},
    {{"graphlint_enter", 3}, [](Words words) { word(words[0]) = ++ticks; }},
    {{"graphlint_leave", 2}, [](Words words) { word(words[0]) = 0; }},
    {{"graphlint_scan", 2, false, sizeof(JobsInArguments)},
     [](Words words) {
       const auto work = argument<JobsInArguments>(words + 1);
       scan_on_host(work.jobs, work.run, at<Slot>(words[0]));
     }},
    {{"graphlint_scan_site", 2}, scan_site},
    {{"graphlint_upload", 3, false, sizeof(Upload)},
     [](Words words) { std::copy_n(words + 2, words[1], at<std::uint64_t>(words[0])); }},
    {{"graphlint_open", 2, false, sizeof(Header)},
     [](Words words) { headers.at(words[0]) = argument<Header>(words + 1); }},
    {{"graphlint_drain", 2},
     [](Words words) { footprints::drain(*at<footprints::Table>(words[0]), at<footprints::Slot>(words[1]), 0, 1); }},
    {{"graphlint_close", 2}, [](Words words) { headers.at(words[0]) = {}, word(words[1]) = 1; }},
});

std::map<const FakeKernel*, FakeBody> defined_bodies;
std::atomic<bool> lags = false;
std::vector<std::function<void()>> queued;

}  // namespace

const FakeKernel* fake_probe_kernel(std::string_view name) {
  const auto* found = std::ranges::find(kProbeKernels, name, &FakeKernel::name);
  return found != kProbeKernels.end() ? found : nullptr;
}

FakeBody fake_body_of(const FakeKernel* kernel) {
  for (const ProbeKernel& probe : kProbeKernels) {
    if (&probe == kernel) return probe.body;
  }
  const auto found = defined_bodies.find(kernel);
  return found != defined_bodies.end() ? found->second : nullptr;
}

std::vector<std::uint64_t> fake_words_of(const FakeKernel& kernel, void** arguments) {
  std::vector<std::uint64_t> words(kernel.argument_count + (kernel.last_argument_size - 1) / sizeof(std::uint64_t));
  for (std::size_t index = 0; index < kernel.argument_count; ++index)
    std::memcpy(&words[index], arguments[index],
                index + 1 == kernel.argument_count ? kernel.last_argument_size : sizeof words[0]);
  return words;
}

void fake_submit(std::function<void()> work) {
  if (lags) return queued.push_back(std::move(work));
  work();
}

void fake_catch_up() {
  if (!lags) return;
  for (const std::function<void()>& work : std::exchange(queued, {})) work();
}

extern "C" {
void fake_define(const FakeKernel* kernel, FakeBody body) { defined_bodies[kernel] = body; }
void fake_lag() { lags = true; }
CUresult cuEventQuery(CUevent /*event*/) {
  return lags && !queued.empty() ? CUDA_ERROR_NOT_READY : fake_sticky_error();
}
}
