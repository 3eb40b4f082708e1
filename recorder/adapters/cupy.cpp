#include "recorder/adapters/cupy.h"

#include <array>
#include <string_view>

#include "recorder/adapters/blocks.h"
#include "recorder/core/log.h"
#include "recorder/core/python.h"

namespace graphlint::recorder::cupy {
namespace {

// CuPy's hooks are Python objects, so they are installed in the middle of its import, before it can allocate.
constexpr const char* kInstall = R"(
import sys
import threading

cuda = sys.modules.get("cupy.cuda")
if hasattr(cuda, "MemoryHook") and hasattr(cuda, "set_pinned_memory_allocator") and hasattr(cuda, "get_allocator"):

    class Hook(cuda.MemoryHook):
        name = "graphlint"

        def malloc_postprocess(self, *, mem_ptr, mem_size, **_):
            pool = getattr(cuda.get_allocator(), "__self__", None)
            default = getattr(sys.modules.get("cupy"), "_default_memory_pool", pool)
            allocated(mem_ptr, mem_size, 0 if pool is default or pool is None else id(pool))

        def free_preprocess(self, *, mem_ptr, released=released, **_):
            released(mem_ptr)

    class PinnedBlock:
        def __init__(self, memory):
            self.memory = memory
            allocated_pinned(memory.ptr, memory.size)

        def __getattr__(self, name):
            return getattr(self.memory, name)

        def __int__(self):
            return self.memory.ptr

        def __del__(self, released=released):
            released(self.memory.ptr)

    def set_pinned_memory_allocator(allocator=None, real=cuda.set_pinned_memory_allocator):
        def allocate(size):
            pointer = allocator(size)
            return type(pointer)(PinnedBlock(pointer.mem), pointer.ptr - pointer.mem.ptr)

        real(allocate if isinstance(getattr(allocator, "__self__", None), cuda.PinnedMemoryPool) else allocator)

    def start_thread(thread, real=threading.Thread._bootstrap_inner):
        Hook().__enter__()  # hooks are per thread
        real(thread)

    Hook().__enter__()
    threading.Thread._bootstrap_inner = start_thread
    cuda.set_pinned_memory_allocator = set_pinned_memory_allocator
    installed()
elif hasattr(sys.modules.get("cupy"), "ndarray"):
    raise RuntimeError("CuPy was imported without them")
)";

// Only touched with the GIL held.
enum class Progress { kNotImported, kImporting, kTrying, kSettled };
Progress progress = Progress::kNotImported;

std::uint64_t number(python::Object* object) {
  static const auto convert =
      reinterpret_cast<std::uint64_t (*)(python::Object*)>(global_symbol("PyLong_AsUnsignedLongLongMask"));
  return convert(object);
}

python::Object* allocated(python::Object* /*self*/, python::Object* const* arguments, std::intptr_t /*count*/) {
  static constinit CachedName name("cupy");
  log_block_allocated(&name, number(arguments[0]), number(arguments[1]), events::PoolId{number(arguments[2])});
  return python::none();
}

python::Object* allocated_pinned(python::Object* /*self*/, python::Object* const* arguments, std::intptr_t /*count*/) {
  static constinit CachedName name("cupy-pinned");
  log_block_allocated(&name, number(arguments[0]), number(arguments[1]));
  return python::none();
}

python::Object* released(python::Object* /*self*/, python::Object* const* arguments, std::intptr_t /*count*/) {
  log_block_released(number(arguments[0]));
  return python::none();
}

python::Object* installed(python::Object* /*self*/, python::Object* const* /*arguments*/, std::intptr_t /*count*/) {
  progress = Progress::kSettled;
  return python::none();
}

constexpr std::array<python::Method, 4> kMethods{{{"allocated", allocated},
                                                  {"allocated_pinned", allocated_pinned},
                                                  {"released", released},
                                                  {"installed", installed}}};

}  // namespace

bool is_imported() { return progress == Progress::kSettled; }

void on_extension_load(const char* init_function) {
  if (progress == Progress::kNotImported && std::string_view(init_function) == "PyInit_memory_hook")
    progress = Progress::kImporting;
  if (progress != Progress::kImporting) return;
  progress = Progress::kTrying;  // the script's own imports come through here too
  if (!python::run(kInstall, kMethods)) {
    progress = Progress::kSettled;
    report_blind_spot("this CuPy's memory pool is not recognised, so its arrays' lifetimes were not seen",
                      Loss::kIncomplete);
  }
  if (progress == Progress::kTrying) progress = Progress::kImporting;
}

}  // namespace graphlint::recorder::cupy
