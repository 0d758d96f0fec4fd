// Finds the kernels and variables of PTX, a cubin or an hsaco.

#include "core.h"
#include <elf.h>
#include <string.h>

symbol *image_add(symbol **symbols, const char *name, size_t length) {
  symbol *added = calloc(1, sizeof *added);
  *added = (symbol){.next = *symbols, .name = strndup(name, length)};
  return *symbols = added;
}

const char *image_chip(void) {
  const char *chip = getenv("STANDIN_CHIP");
  if (chip && *chip == (standin_is_hip() ? 'g' : 's'))
    return chip;
  return standin_is_hip() ? "gfx90a" : "sm_90";
}

int image_chip_number(void) {
  return strtol(image_chip() + strlen("gfx"), NULL, 10);
}

static size_t name_length(const char *name) {
  return strcspn(name, " \t\n([=;");
}

/// Reads ".param .u64 .ptr .align 1 a," or ".param .align 4 .b8 a[12]".
static void read_ptx_parameter(symbol *kernel, const char *line) {
  size_t bits = 0;
  for (const char *word = line; !bits && (word = strchr(word + 1, '.'));)
    bits = strtoul(word + 2, NULL, 10);
  const char *length = strchr(line, '[');
  size_t index = kernel->parameter_count++;
  size_t *sizes = reallocarray(kernel->parameters, index + 1, sizeof *sizes);
  EXPECT(sizes);
  sizes[index] = bits / 8 * (length ? strtoul(length + 1, NULL, 10) : 1);
  kernel->parameters = sizes;
}

/// Reads one line. A .shared variable outside any kernel counts for all that
/// follow it.
static void read_ptx_line(symbol **symbols, const char *line, symbol **kernel,
                          size_t *module_shared) {
  if (*line == '}')
    *kernel = NULL;
  line += strspn(line, " \t");
  bool is_parameter = strstr(line, ".param .") == line;
  // Those of a call end in a semicolon.
  if (is_parameter && *kernel && !strchr(line, ';'))
    read_ptx_parameter(*kernel, line);
  if (*line != '.' || strstr(line, ".extern") || is_parameter)
    return;
  const char *name = strstr(line, ".entry ");
  if (name) {
    name += strlen(".entry ");
    *kernel = image_add(symbols, name, name_length(name));
    (*kernel)->is_kernel = true;
    (*kernel)->bytes = *module_shared;
    (*kernel)->parameters = calloc(1, sizeof(size_t));
    return;
  }
  bool is_shared = strstr(line, ".shared ");
  if (!is_shared && !strstr(line, ".global ") && !strstr(line, ".const "))
    return;
  char *type = strrchr(line, '.');
  size_t width = strtoul(type + 2, &type, 10) / 8, bytes = width;
  name = type + strspn(type, " \t");
  const char *rest = name + name_length(name);
  if (*rest == '[')
    bytes *= strtoul(rest + 1, NULL, 10);
  if (is_shared) {
    *(*kernel ? &(*kernel)->bytes : module_shared) += bytes;
    return;
  }
  symbol *variable = image_add(symbols, name, rest - name);
  variable->bytes = bytes;
  rest = strchr(rest, '=');
  for (size_t at = 0; rest && width <= 8 && at < known_bytes(variable);
       at += width, rest = strchr(rest + 1, ',')) {
    uint64_t element = strtoull(rest + strspn(rest, "={, "), NULL, 0);
    memcpy((char *)variable->value + at, &element, width);
  }
}

static int read_ptx(symbol **symbols, const char *text) {
  if (!strstr(text, ".version") || !strstr(text, ".target"))
    return INVALID_PTX;
  const char *target = strstr(text, ".target sm_");
  if (getenv("STANDIN_CHIP") && target &&
      strtol(target + strlen(".target sm_"), NULL, 10) > image_chip_number())
    return NO_BINARY_FOR_GPU;
  symbol *kernel = NULL;
  size_t module_shared = 0;
  for (; *text; text += strspn(text, "\n")) {
    char *line = strndup(text, strcspn(text, "\n"));
    read_ptx_line(symbols, line, &kernel, &module_shared);
    text += strlen(line);
    free(line);
  }
  return OK;
}

// An image need not be aligned, so its records are copied out.
static Elf64_Shdr section_at(const char *elf, const Elf64_Ehdr *header,
                             size_t index) {
  Elf64_Shdr section;
  memcpy(&section, elf + header->e_shoff + (index * sizeof section),
         sizeof section);
  return section;
}

static void set_shared_bytes(symbol *symbols, const char *kernel, size_t length,
                             size_t bytes) {
  for (symbol *s = symbols; s; s = s->next)
    if (strlen(s->name) == length && !memcmp(s->name, kernel, length))
      s->bytes = bytes;
}

static void read_symbol_table(symbol **symbols, const char *elf,
                              const Elf64_Ehdr *header, Elf64_Shdr table) {
  const char *names = elf + section_at(elf, header, table.sh_link).sh_offset;
  for (size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
    Elf64_Sym entry;
    memcpy(&entry, elf + table.sh_offset + at, sizeof entry);
    int type = ELF64_ST_TYPE(entry.st_info);
    if (type == STT_NOTYPE || type == STT_SECTION || type == STT_FILE ||
        entry.st_shndx == SHN_UNDEF || entry.st_shndx >= header->e_shnum)
      continue;
    const char *name = names + entry.st_name;
    symbol *added = image_add(symbols, name, strlen(name));
    added->is_kernel = type == STT_FUNC;
    added->bytes = added->is_kernel ? 0 : entry.st_size;
    Elf64_Shdr home = section_at(elf, header, entry.st_shndx);
    if (home.sh_type == SHT_PROGBITS)
      memcpy(added->value,
             elf + home.sh_offset + (entry.st_value - home.sh_addr),
             known_bytes(added));
    added->is_whole =
        home.sh_type == SHT_NOBITS ||
        (home.sh_type == SHT_PROGBITS && added->bytes == known_bytes(added));
  }
}

int image_hip_version(void) {
  const char *version = getenv("STANDIN_HIP_VERSION");
  return version ? strtol(version, NULL, 10) : 70000000;
}

/// An hsaco's note names its target. Any generic one passes.
static bool is_for_chip(const char *elf, const Elf64_Ehdr *header) {
  const char *chip = image_chip();
  for (size_t i = 0; i != header->e_shnum; ++i) {
    Elf64_Shdr section = section_at(elf, header, i);
    const char *note = elf + section.sh_offset;
    if (section.sh_type == SHT_NOTE &&
        (memmem(note, section.sh_size, chip, strcspn(chip, ":")) ||
         memmem(note, section.sh_size, "-generic", strlen("-generic"))))
      return true;
  }
  return false;
}

static int read_elf(symbol **symbols, const char *elf) {
  Elf64_Ehdr header;
  memcpy(&header, elf, sizeof header);
  bool is_hip = standin_is_hip();
  if (header.e_machine != (is_hip ? EM_AMDGPU : EM_CUDA))
    return INVALID_IMAGE;
  // Code object version 6, which is ABI version 4, came with ROCm 6.3.
  int newest = image_hip_version() < 60300000 ? 3 : 4;
  if (is_hip &&
      (header.e_type != ET_DYN || header.e_ident[EI_ABIVERSION] > newest))
    return INVALID_IMAGE;
  if (is_hip && getenv("STANDIN_CHIP") && !is_for_chip(elf, &header))
    return NO_BINARY_FOR_GPU;
  // ROCm's loader sees only what an hsaco exports.
  for (size_t i = 0; i != header.e_shnum; ++i) {
    Elf64_Shdr section = section_at(elf, &header, i);
    if (section.sh_type == (is_hip ? SHT_DYNSYM : SHT_SYMTAB))
      read_symbol_table(symbols, elf, &header, section);
  }
  // Static shared memory is the size of a section in a cubin, and the first
  // word of the kernel descriptor in an hsaco.
  const char *names =
      elf + section_at(elf, &header, header.e_shstrndx).sh_offset;
  for (size_t i = 0; i != header.e_shnum; ++i) {
    Elf64_Shdr section = section_at(elf, &header, i);
    const char *name = names + section.sh_name;
    size_t prefix = strlen(".nv.shared.");
    if (!strncmp(name, ".nv.shared.", prefix))
      set_shared_bytes(*symbols, name + prefix, strlen(name + prefix),
                       section.sh_size);
  }
  for (symbol *s = *symbols; s; s = s->next) {
    const char *suffix = strrchr(s->name, '.');
    if (suffix && !strcmp(suffix, ".kd"))
      set_shared_bytes(*symbols, s->name, suffix - s->name, s->value[0]);
  }
  return OK;
}

int image_read(symbol **symbols, bool *is_opaque, const void *image) {
  const char *fat =
      standin_is_hip() ? "__CLANG_OFFLOAD_BUNDLE__" : "\x50\xed\x55\xba";
  if ((*is_opaque = !strncmp(image, fat, strlen(fat))))
    return OK;
  if (!strncmp(image, ELFMAG, SELFMAG))
    return read_elf(symbols, image);
  return standin_is_hip() ? INVALID_IMAGE : read_ptx(symbols, image);
}
