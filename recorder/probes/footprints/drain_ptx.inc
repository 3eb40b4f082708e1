// Made by scripts/make-ptx from sources with the digest 2f9c7b010d5933aca27641b3f7feae4b.
R"ptx(
.version 8.3
.target sm_52
.address_size 64
.visible .entry graphlint_drain(
.param .u64 graphlint_drain_param_0,
.param .u64 graphlint_drain_param_1
)
{
.reg .pred %p<4>;
.reg .b32 %r<18>;
.reg .b64 %rd<20>;
ld.param.u64 %rd4, [graphlint_drain_param_0];
ld.param.u64 %rd3, [graphlint_drain_param_1];
mov.u32 %r1, %ntid.x;
mov.u32 %r7, %ctaid.x;
mov.u32 %r8, %tid.x;
mad.lo.s32 %r17, %r7, %r1, %r8;
setp.ne.s32 %p1, %r17, 0;
cvta.to.global.u64 %rd1, %rd4;
@%p1 bra $L__BB0_2;
ld.global.u64 %rd5, [%rd1+16];
cvta.to.global.u64 %rd6, %rd5;
ld.global.v2.u32 {%r9, %r10}, [%rd1+24];
ld.global.u32 %r13, [%rd1+32];
st.global.v2.u32 [%rd6+8], {%r9, %r10};
st.global.u32 [%rd6+16], %r13;
$L__BB0_2:
ld.global.u32 %r14, [%rd1+24];
min.u32 %r3, %r14, 2097152;
setp.ge.u32 %p2, %r17, %r3;
@%p2 bra $L__BB0_5;
cvta.to.global.u64 %rd2, %rd3;
mov.u32 %r15, %nctaid.x;
mul.lo.s32 %r4, %r15, %r1;
$L__BB0_4:
.pragma "nounroll";
ld.global.u64 %rd7, [%rd1];
mov.u64 %rd8, 0;
cvta.to.global.u64 %rd9, %rd7;
ld.global.u64 %rd10, [%rd1+8];
cvta.to.global.u64 %rd11, %rd10;
mul.wide.u32 %rd12, %r17, 4;
add.s64 %rd13, %rd11, %rd12;
ld.global.u32 %r16, [%rd13];
mul.wide.u32 %rd14, %r16, 16;
add.s64 %rd15, %rd9, %rd14;
ld.global.u64 %rd16, [%rd15];
ld.global.u64 %rd17, [%rd15+8];
mul.wide.u32 %rd18, %r17, 16;
add.s64 %rd19, %rd2, %rd18;
st.global.u64 [%rd19], %rd16;
st.global.u64 [%rd19+8], %rd17;
st.global.u64 [%rd15], %rd8;
st.global.u64 [%rd15+8], %rd8;
add.s32 %r17, %r17, %r4;
setp.lt.u32 %p3, %r17, %r3;
@%p3 bra $L__BB0_4;
$L__BB0_5:
ret;
}
)ptx"
