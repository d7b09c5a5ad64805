/* qemu's virt machine, which has only RAM. Its first part stands in for flash. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x80000000, LENGTH = 2M
  RAM (rw) : ORIGIN = 0x80200000, LENGTH = 256K
}
