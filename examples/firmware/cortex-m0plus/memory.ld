/* qemu's microbit, with the memory that run.sh gives it. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 2M
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 256K
}
