// Compiles only if the recorder's declarations agree with the Sanitizer API's own.
#include <sanitizer_callbacks.h>

#include "recorder/probes/footprints/sanitizer.h"

using namespace graphlint::recorder::footprints::sanitizer;

#define SAME_PLACE(ours, field, theirs, their_field) \
  static_assert(offsetof(ours, field) == offsetof(theirs, their_field))
#define SAME_VALUE(ours, theirs) static_assert(static_cast<unsigned>(ours) == theirs)

SAME_PLACE(ContextData, context, Sanitizer_ResourceContextData, context);
SAME_PLACE(ModuleData, context, Sanitizer_ResourceModuleData, context);
SAME_PLACE(ModuleData, module, Sanitizer_ResourceModuleData, module);
SAME_PLACE(ModuleData, cubin_bytes, Sanitizer_ResourceModuleData, cubinSize);
SAME_PLACE(ModuleData, cubin, Sanitizer_ResourceModuleData, pCubin);
SAME_PLACE(LaunchData, context, Sanitizer_LaunchData, context);
SAME_PLACE(LaunchData, stream_handle, Sanitizer_LaunchData, hStream);
SAME_PLACE(LaunchData, module, Sanitizer_LaunchData, module);
SAME_PLACE(LaunchData, function, Sanitizer_LaunchData, function);
SAME_PLACE(LaunchData, name, Sanitizer_LaunchData, functionName);
SAME_PLACE(LaunchData, grid_id, Sanitizer_LaunchData, gridId);
SAME_PLACE(LaunchData, launch_handle, Sanitizer_LaunchData, hLaunch);
SAME_PLACE(NodeData, node, Sanitizer_GraphNodeLaunchData, node);
SAME_PLACE(NodeData, type, Sanitizer_GraphNodeLaunchData, nodeType);
SAME_PLACE(NodeData, launch, Sanitizer_GraphNodeLaunchData, launchData);

SAME_VALUE(Result::kMaxLimitReached, SANITIZER_ERROR_MAX_LIMIT_REACHED);
SAME_VALUE(Domain::kResource, SANITIZER_CB_DOMAIN_RESOURCE);
SAME_VALUE(Domain::kLaunch, SANITIZER_CB_DOMAIN_LAUNCH);
SAME_VALUE(Domain::kGraphs, SANITIZER_CB_DOMAIN_GRAPHS);
SAME_VALUE(kContextEnds, SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
SAME_VALUE(kModuleLoaded, SANITIZER_CBID_RESOURCE_MODULE_LOADED);
SAME_VALUE(kModuleEnds, SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING);
SAME_VALUE(kLaunchBegins, SANITIZER_CBID_LAUNCH_BEGIN);
SAME_VALUE(kNodeBegins, SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN);
SAME_VALUE(Instruction::kGlobalAccess, SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS);
SAME_VALUE(Instruction::kAsyncCopy, SANITIZER_INSTRUCTION_MEMCPY_ASYNC);
SAME_VALUE(Instruction::kBulkLoad, SANITIZER_INSTRUCTION_BULK_COPY_GLOBAL_TO_SHARED);
SAME_VALUE(Instruction::kBulkStore, SANITIZER_INSTRUCTION_BULK_COPY_SHARED_TO_GLOBAL);
SAME_VALUE(Instruction::kBulkReduce, SANITIZER_INSTRUCTION_BULK_REDUCTION_SHARED_TO_GLOBAL);
