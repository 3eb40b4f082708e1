// A stale-address bug in Rust.
use std::ptr::null_mut;

type Handle = *mut u8;

#[link(name = "cuda")]
extern "C" {
    fn cuStreamCreate(stream: *mut Handle, flags: u32) -> i32;
    fn cuMemAlloc_v2(address: *mut u64, size: usize) -> i32;
    fn cuMemFree_v2(address: u64) -> i32;
    fn cuMemcpyHtoDAsync_v2(to: u64, from: *const u8, size: usize, stream: Handle) -> i32;
    fn cuStreamBeginCapture_v2(stream: Handle, mode: u32) -> i32;
    fn cuStreamEndCapture(stream: Handle, graph: *mut Handle) -> i32;
    fn cuGraphInstantiateWithFlags(exec: *mut Handle, graph: Handle, flags: u64) -> i32;
    fn cuGraphLaunch(exec: Handle, stream: Handle) -> i32;
}

fn main() {
    let source = vec![0u8; 64];
    let (mut stream, mut graph, mut exec, mut buffer) = (null_mut(), null_mut(), null_mut(), 0);
    unsafe {
        cuStreamCreate(&mut stream, 1);
        cuMemAlloc_v2(&mut buffer, source.len());
        cuStreamBeginCapture_v2(stream, 0);
        cuMemcpyHtoDAsync_v2(buffer, source.as_ptr(), source.len(), stream);
        cuStreamEndCapture(stream, &mut graph);
        cuGraphInstantiateWithFlags(&mut exec, graph, 0);
        cuMemFree_v2(buffer); // cause: own-malloc
        println!("launched with {}", cuGraphLaunch(exec, stream));
    }
}
