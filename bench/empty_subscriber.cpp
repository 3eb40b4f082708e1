// A CUPTI subscriber that does nothing, as the least that a CUPTI-based tool could cost.
#include <cupti.h>

namespace {

void ignore(void* /*data*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/, const void* /*details*/) {}

}  // namespace

// The driver calls this when CUDA_INJECTION64_PATH names the library.
extern "C" int InitializeInjection() {
  CUpti_SubscriberHandle subscriber = nullptr;
  cuptiSubscribe(&subscriber, ignore, nullptr);
  return static_cast<int>(cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API) == CUPTI_SUCCESS);
}
