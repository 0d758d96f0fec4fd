extern "C" __attribute__((global)) void increment(int *Numbers) {
  ++Numbers[__nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() +
            __nvvm_read_ptx_sreg_tid_x()];
}
