/* GHASH is Horner's rule on GCM's own bytes. OpenSSL checks it as part of an AES-GCM tag. */
#include <openssl/evp.h>

#include "../example.h"
#include "ghash.h"

enum { BYTES = 16384 };

static _Alignas(64) uint8_t message[BYTES];
static uint8_t key[16];
static ghash_fe h, hash;

/* Each call makes the powers of h that it needs. */
static void ours(void) { ghash_fe_horner(&hash, (const ghash_fe *)message, &h, BYTES / 16); }

static ghash_fe aes(ghash_fe block) {
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int length;
    require(EVP_EncryptInit(context, EVP_aes_128_ecb(), key, NULL) &&
                EVP_EncryptUpdate(context, block.w, &length, block.w, 16),
            "OpenSSL has AES");
    EVP_CIPHER_CTX_free(context);
    return block;
}

/* With the message as additional data, and nothing to encrypt. */
static ghash_fe their_tag(const uint8_t nonce[12]) {
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    ghash_fe tag = {{0}};
    int length;
    require(EVP_EncryptInit(context, EVP_aes_128_gcm(), key, nonce) &&
                EVP_EncryptUpdate(context, NULL, &length, message, BYTES) &&
                EVP_EncryptFinal_ex(context, tag.w, &length) &&
                EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, 16, tag.w),
            "OpenSSL has GCM");
    EVP_CIPHER_CTX_free(context);
    return tag;
}

static ghash_fe our_tag(const uint8_t nonce[12]) {
    ghash_fe lengths = {{0}}, counter = {{[15] = 1}}, tag;
    for (int i = 0; i < 8; i++) lengths.w[7 - i] = (uint8_t)(8ull * BYTES >> 8 * i);
    memcpy(counter.w, nonce, 12);
    ghash_fe mask = aes(counter);

    hash = (ghash_fe){{0}};
    ours();
    ghash_fe_horner(&hash, &lengths, &h, 1); /* goes on from the hash so far */
    ghash_fe_add(&tag, &hash, &mask);
    return tag;
}

#ifdef __x86_64__
/* OpenSSL has no public GHASH to time, but libcrypto.a shows the routines behind GCM. */
typedef void init_routine(void *powers, const uint64_t h[2]);
typedef void hash_routine(void *hash, const void *powers, const uint8_t *in, size_t bytes);
init_routine gcm_init_avx, gcm_init_clmul;
hash_routine gcm_ghash_avx, gcm_ghash_clmul;

static hash_routine *fastest;
static _Alignas(64) uint8_t powers[256];

static void theirs(void) { fastest(&hash, powers, message, BYTES); }

static void time_both(void) {
    if (!__builtin_cpu_supports("pclmul")) return;
    int avx = __builtin_cpu_supports("avx");
    uint64_t words[2];
    memcpy(words, &h, 16);
    for (int i = 0; i < 2; i++) words[i] = __builtin_bswap64(words[i]);
    (avx ? gcm_init_avx : gcm_init_clmul)(powers, words); /* once, as for a key */
    fastest = avx ? gcm_ghash_avx : gcm_ghash_clmul;

    ghash_fe start = hash;
    theirs();
    ghash_fe expected = hash;
    hash = start;
    ours();
    require(!memcmp(&hash, &expected, 16), "the hash is OpenSSL's");
    race("OpenSSL", "GHASH of 16 KiB", ghash_backend(), theirs, ours);
}
#else
static void time_both(void) {}
#endif

int main(int argc, char **argv) {
    uint8_t nonce[12];
    randomise(nonce, sizeof nonce);
    randomise(key, sizeof key);
    randomise(message, sizeof message);
    h = aes((ghash_fe){{0}});

    ghash_fe expected = their_tag(nonce), tag = our_tag(nonce);
    require(!memcmp(&tag, &expected, 16), "the tag is OpenSSL's");

    if (wants_times(argc, argv)) time_both();
}
