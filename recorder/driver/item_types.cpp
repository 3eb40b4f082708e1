#include "recorder/driver/item_types.h"

#include <algorithm>
#include <array>
#include <string>

namespace graphlint::recorder {
namespace {

struct Spellings {
  ItemType type;
  std::string_view names;  // each between bars
};

// A vector type counts as its elements.
constexpr auto kSpellings = std::to_array<Spellings>({
    {{"float32", 4}, "|float|float2|float3|float4|f32|tfloat32_t|"},
    {{"float64", 8}, "|double|double2|double3|double4|f64|"},
    {{"float16", 2}, "|__half|__half2|half|half2|Half|half_t|float16|f16|"},
    {{"bfloat16", 2}, "|__nv_bfloat16|__nv_bfloat162|nv_bfloat16|BFloat16|bfloat16_t|bfloat16|bf16|"},
    {{"float8_e4m3fn", 1}, "|__nv_fp8_e4m3|__nv_fp8x2_e4m3|__nv_fp8x4_e4m3|Float8_e4m3fn|float_e4m3_t|f8E4M3FN|"},
    {{"float8_e5m2", 1}, "|__nv_fp8_e5m2|__nv_fp8x2_e5m2|__nv_fp8x4_e5m2|Float8_e5m2|float_e5m2_t|f8E5M2|"},
    {{"float8_e4m3fnuz", 1}, "|Float8_e4m3fnuz|f8E4M3FNUZ|"},
    {{"float8_e5m2fnuz", 1}, "|Float8_e5m2fnuz|f8E5M2FNUZ|"},
    {{"complex64", 8}, "|complex<float>|"},
    {{"complex128", 16}, "|complex<double>|"},
    {{"bool", 1}, "|bool|i1|"},
    {{"int8", 1}, "|signed char|int8_t|i8|"},
    {{"uint8", 1}, "|unsigned char|uint8_t|uchar4|"},
    {{"int16", 2}, "|short|int16_t|i16|"},
    {{"uint16", 2}, "|unsigned short|uint16_t|"},
    {{"int32", 4}, "|int|int2|int3|int32_t|i32|"},
    {{"uint32", 4}, "|unsigned int|unsigned|uint2|uint3|uint32_t|"},
    {{"int64", 8}, "|long|long long|int64_t|i64|"},
    {{"uint64", 8}, "|unsigned long|unsigned long long|size_t|uint64_t|"},
});

}  // namespace

ItemType item_type_of(std::string_view spelling) {
  for (const std::string_view ending : {" ", " volatile", " const"}) {
    if (spelling.ends_with(ending)) spelling.remove_suffix(ending.size());
  }
  for (const std::string_view start : {"const ", "volatile "}) {
    if (spelling.starts_with(start)) spelling.remove_prefix(start.size());
  }
  if (const std::size_t scope = spelling.rfind("::", spelling.find('<')); scope != std::string_view::npos)
    spelling.remove_prefix(scope + 2);
  const std::string key = "|" + std::string(spelling) + "|";
  const auto* found = std::ranges::find_if(
      kSpellings, [&key](const Spellings& known) { return known.names.find(key) != std::string_view::npos; });
  return found != kSpellings.end() ? found->type : kUntyped;
}

}  // namespace graphlint::recorder
