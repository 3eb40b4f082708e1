// The add_one kernel, for cases that load their code through the driver.
#pragma once

constexpr char kAddOnePtx[] = R"(
.version 7.0
.target sm_75
.address_size 64

.visible .entry add_one(.param .u64 source, .param .u64 target) {
  .reg .b32 %r<4>;
  .reg .b64 %rd<6>;
  ld.param.u64 %rd1, [source];
  ld.param.u64 %rd2, [target];
  mov.u32 %r1, %tid.x;
  mul.wide.u32 %rd3, %r1, 4;
  add.s64 %rd4, %rd1, %rd3;
  add.s64 %rd5, %rd2, %rd3;
  ld.u32 %r2, [%rd4];
  add.s32 %r3, %r2, 1;
  st.u32 [%rd5], %r3;
  ret;
}
)";
