/* Compares a library context that has the provider with a stock one, through the EVP interface.
 * Usage: caller CONFIGURATION GROUP CASE */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/encoder.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/x509.h>

#define CHECK(claim) ((claim) ? (void)0 : fail(__LINE__, #claim))

typedef struct {
    unsigned char data[1024];
    size_t len;
    int result;
} Bytes;

static OSSL_LIB_CTX *fast, *plain;
static const char *group;

static void fail(int line, const char *claim)
{
    fprintf(stderr, "line %d: %s\n", line, claim);
    ERR_print_errors_fp(stderr);
    exit(1);
}

static int same(Bytes a, Bytes b)
{
    return a.result == b.result && (a.result <= 0 || (a.len == b.len && !memcmp(a.data, b.data, a.len)));
}

static EVP_PKEY *generate(OSSL_LIB_CTX *library)
{
    EVP_PKEY *key = EVP_PKEY_Q_keygen(library, NULL, "EC", group);
    CHECK(key);
    return key;
}

static EVP_PKEY *copy_to(OSSL_LIB_CTX *library, EVP_PKEY *key)
{
    OSSL_PARAM *params = NULL;
    EVP_PKEY *copy = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(library, "EC", NULL);
    CHECK(EVP_PKEY_todata(key, EVP_PKEY_KEYPAIR, &params) == 1);
    CHECK(EVP_PKEY_fromdata_init(context) == 1);
    CHECK(EVP_PKEY_fromdata(context, &copy, EVP_PKEY_KEYPAIR, params) == 1);
    OSSL_PARAM_free(params);
    EVP_PKEY_CTX_free(context);
    return copy;
}

/* On a duplicate whose original is gone. */
static EVP_PKEY_CTX *duplicate(EVP_PKEY_CTX *context)
{
    EVP_PKEY_CTX *copy = EVP_PKEY_CTX_dup(context);
    CHECK(copy);
    EVP_PKEY_CTX_free(context);
    return copy;
}

static Bytes derive(OSSL_LIB_CTX *library, EVP_PKEY *key, EVP_PKEY *peer, const OSSL_PARAM *params,
                    size_t room, int validate)
{
    Bytes out = {.len = room};
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(library, key, NULL);
    CHECK(EVP_PKEY_derive_init_ex(context, params) == 1);
    if (EVP_PKEY_derive_set_peer_ex(context, peer, validate) == 1) {
        context = duplicate(context);
        out.result = EVP_PKEY_derive(context, room ? out.data : NULL, &out.len);
    }
    CHECK(out.result <= 0 || out.data[room] == 0);
    EVP_PKEY_CTX_free(context);
    return out;
}

static Bytes sign(OSSL_LIB_CTX *library, EVP_PKEY *key, const OSSL_PARAM *params, Bytes digest,
                  size_t room)
{
    Bytes out = {.len = room};
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(library, key, NULL);
    CHECK(EVP_PKEY_sign_init_ex(context, params) == 1);
    context = duplicate(context);
    out.result = EVP_PKEY_sign(context, room ? out.data : NULL, &out.len, digest.data, digest.len);
    EVP_PKEY_CTX_free(context);
    return out;
}

static int verify(OSSL_LIB_CTX *library, EVP_PKEY *key, Bytes signature, Bytes digest)
{
    /* An exact copy lets a memory checker see a read past the end. */
    unsigned char *der = malloc(signature.len + !signature.len);
    memcpy(der, signature.data, signature.len);
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(library, key, NULL);
    CHECK(EVP_PKEY_verify_init(context) == 1);
    int result = EVP_PKEY_verify(context, der, signature.len, digest.data, digest.len);
    EVP_PKEY_CTX_free(context);
    free(der);
    return result;
}

static Bytes pattern(size_t len)
{
    Bytes out = {.len = len};
    for (size_t i = 0; i < len; i++)
        out.data[i] = (unsigned char)(151 * (i + len));
    return out;
}

static void secrets(EVP_PKEY *ours, EVP_PKEY *theirs)
{
    EVP_PKEY *peer = generate(fast), *plain_peer = copy_to(plain, peer);
    size_t rooms[] = {0, 5, 47, 100}, len = 48;

    for (int setting = 0; setting < 12; setting++) {
        int mode = setting % 3 - 1, flag = setting & 1;
        OSSL_PARAM params[] = {
            OSSL_PARAM_int(OSSL_EXCHANGE_PARAM_EC_ECDH_COFACTOR_MODE, &mode),
            OSSL_PARAM_utf8_string(OSSL_EXCHANGE_PARAM_KDF_TYPE, "X963KDF", 7),
            OSSL_PARAM_utf8_string(OSSL_EXCHANGE_PARAM_KDF_DIGEST, "SHA256", 6),
            OSSL_PARAM_size_t(OSSL_EXCHANGE_PARAM_KDF_OUTLEN, &len),
            OSSL_PARAM_octet_string(OSSL_EXCHANGE_PARAM_KDF_UKM, "info", 4),
            OSSL_PARAM_END,
        };
        params[setting < 6 ? 1 : setting < 9 ? 4 : 5] = OSSL_PARAM_construct_end();
        CHECK(EVP_PKEY_set_int_param(ours, OSSL_PKEY_PARAM_USE_COFACTOR_ECDH, flag));
        CHECK(EVP_PKEY_set_int_param(theirs, OSSL_PKEY_PARAM_USE_COFACTOR_ECDH, flag));
        for (int i = 0; i < 4; i++) {
            Bytes expected = derive(plain, theirs, plain_peer, params, rooms[i], 0);
            CHECK(expected.result == 1 || rooms[i] < len);
            CHECK(same(derive(fast, ours, peer, params, rooms[i], 1), expected));
        }
    }
    EVP_PKEY_free(peer);
    EVP_PKEY_free(plain_peer);

    /* A key keeps the mode that it was generated with. */
    int flag = 1;
    OSSL_PARAM params[] = {OSSL_PARAM_int(OSSL_PKEY_PARAM_USE_COFACTOR_ECDH, &flag), OSSL_PARAM_END};
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(fast, ours, NULL);
    EVP_PKEY *key = NULL;
    CHECK(EVP_PKEY_keygen_init(context) == 1 && EVP_PKEY_CTX_set_params(context, params) == 1);
    CHECK(EVP_PKEY_keygen(context, &key) == 1);
    flag = 0;
    CHECK(EVP_PKEY_get_params(key, params) == 1 && flag == 1);
    EVP_PKEY_free(key);
    EVP_PKEY_CTX_free(context);
}

/* Under a key plus the point of order 2, stock accepts about half of that key's signatures. */
static void shifted_signer(const EC_GROUP *curve, const EC_POINT *order_two, EVP_PKEY *key)
{
    Bytes encoded, digest = {.len = 32};
    EC_POINT *point = EC_POINT_new(curve);
    EVP_PKEY *shifted = EVP_PKEY_dup(key);
    OSSL_PARAM unknown[] = {OSSL_PARAM_int("unknown", &encoded.result), OSSL_PARAM_END};

    CHECK(EVP_PKEY_get_octet_string_param(key, OSSL_PKEY_PARAM_PUB_KEY, encoded.data, 999, &encoded.len));
    CHECK(EC_POINT_oct2point(curve, point, encoded.data, encoded.len, NULL));
    CHECK(EC_POINT_add(curve, point, point, order_two, NULL));
    encoded.len = EC_POINT_point2oct(curve, point, 4, encoded.data, sizeof encoded.data, NULL);
    CHECK(EVP_PKEY_set1_encoded_public_key(shifted, encoded.data, encoded.len) == 1);
    CHECK(EVP_Q_digest(plain, "SHA256", NULL, "message", 7, digest.data, NULL));
    for (int i = 0; i < 64; i++) {
        Bytes signature = sign(fast, key, NULL, digest, 999);
        const OSSL_PARAM *params = i & 1 ? unknown : NULL;
        EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(fast, shifted, NULL);
        EVP_MD_CTX *verifier = EVP_MD_CTX_new();
        CHECK(EVP_PKEY_verify_init_ex(context, params) == 1);
        CHECK(EVP_PKEY_verify(context, signature.data, signature.len, digest.data, digest.len) == 0);
        CHECK(EVP_DigestVerifyInit_ex(verifier, NULL, "SHA256", fast, NULL, shifted, params) == 1);
        CHECK(EVP_DigestVerify(verifier, signature.data, signature.len, (const void *)"message", 7) == 0);
        EVP_PKEY_CTX_free(context);
        EVP_MD_CTX_free(verifier);
    }
    EVP_PKEY_free(shifted);
    EC_POINT_free(point);
}

/* G plus the point of order 2 is on the curve, but outside the subgroup. */
static void outsider(EVP_PKEY *ours, EVP_PKEY *theirs)
{
    EC_GROUP *curve = EC_GROUP_new_by_curve_name_ex(plain, NULL, OBJ_sn2nid(group));
    EC_POINT *point = EC_POINT_new(curve);
    Bytes encoded = {.data = {2}, .len = 1 + (size_t)(EC_GROUP_get_degree(curve) + 7) / 8};
    CHECK(EC_POINT_oct2point(curve, point, encoded.data, encoded.len, NULL));
    shifted_signer(curve, point, ours);
    int on = 1;
    OSSL_PARAM cofactor[] = {OSSL_PARAM_int(OSSL_EXCHANGE_PARAM_EC_ECDH_COFACTOR_MODE, &on), OSSL_PARAM_END};
    /* The second setting sends a context to the stock code. */
    OSSL_PARAM unknown[] = {cofactor[0], OSSL_PARAM_int("unknown", &on), OSSL_PARAM_END};
    EVP_PKEY *peer = EVP_PKEY_dup(ours), *plain_peer = EVP_PKEY_dup(theirs);

    for (int shifted = 0; shifted < 2; shifted++) {
        encoded.len = EC_POINT_point2oct(curve, point, 4, encoded.data, sizeof encoded.data, NULL);
        CHECK(EVP_PKEY_set1_encoded_public_key(peer, encoded.data, encoded.len) == 1);
        CHECK(EVP_PKEY_set1_encoded_public_key(plain_peer, encoded.data, encoded.len) == 1);
        CHECK(derive(fast, ours, peer, NULL, 100, 1).result == 0);
        CHECK(derive(fast, ours, peer, NULL, 100, 0).result == 0);
        CHECK(derive(fast, ours, peer, unknown + 1, 100, 0).result == 0);
        CHECK(derive(fast, ours, peer, unknown, 100, 0).result == shifted);
        Bytes cleared = derive(fast, ours, peer, cofactor, 100, 0);
        CHECK(cleared.result == shifted);
        CHECK(same(cleared, derive(plain, theirs, plain_peer, cofactor, 100, 0)));
        CHECK(EC_POINT_add(curve, point, point, EC_GROUP_get0_generator(curve), NULL));
    }

    /* A valid point, but not this private key's. */
    encoded.len = EC_POINT_point2oct(curve, EC_GROUP_get0_generator(curve), 4, encoded.data, 999, NULL);
    CHECK(EVP_PKEY_set1_encoded_public_key(peer, encoded.data, encoded.len) == 1);
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(fast, peer, NULL);
    CHECK(EVP_PKEY_public_check(context) == 1 && EVP_PKEY_pairwise_check(context) == 0);
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(peer);
    EVP_PKEY_free(plain_peer);
    EC_POINT_free(point);
    EC_GROUP_free(curve);
}

static void signatures(EVP_PKEY *ours, EVP_PKEY *theirs)
{
    size_t most = (size_t)EVP_PKEY_get_size(theirs);
    OSSL_PARAM sha256[] = {OSSL_PARAM_utf8_string(OSSL_SIGNATURE_PARAM_DIGEST, "SHA256", 6), OSSL_PARAM_END};

    for (size_t len = 0; len <= 80; len += 4) {
        Bytes digest = pattern(len), signature = sign(fast, ours, NULL, digest, most);
        CHECK(signature.result == 1 && verify(plain, theirs, signature, digest) == 1);
        CHECK(!same(signature, sign(fast, ours, NULL, digest, most)));
        CHECK(verify(fast, ours, sign(plain, theirs, NULL, digest, most), digest) == 1);
        CHECK(verify(fast, ours, signature, pattern(len + 1)) == 0);
        CHECK(sign(fast, ours, sha256, digest, most).result == (len == 32));
    }
    CHECK(sign(fast, ours, NULL, pattern(32), 0).len == most);
    CHECK(sign(fast, ours, NULL, pattern(32), most - 1).result == 0);
}

static void damaged(EVP_PKEY *ours, EVP_PKEY *theirs)
{
    Bytes digest = pattern(32), good = sign(fast, ours, NULL, digest, 999);
    size_t head = good.data[1] == 0x81 ? 3 : 2;

    for (size_t i = 0; i < 2 * good.len + 4; i++) {
        Bytes bad = good;
        if (i < good.len) {
            bad.len = i;
        } else if (i < 2 * good.len) {
            bad.data[i - good.len] ^= 1 << i % 8;
        } else if (i % 4 < 2) { /* a trailing byte, outside the sequence and inside it */
            bad.len++;
            bad.data[head - 1] += i % 4;
        } else if (i % 4 == 2) { /* r with a needless zero */
            memmove(bad.data + head + 3, bad.data + head + 2, bad.len++);
            bad.data[head - 1]++, bad.data[head + 1]++, bad.data[head + 2] = 0;
        } else { /* a longer form of the length */
            memmove(bad.data + 2, bad.data + 1, bad.len++);
            bad.data[1] = (unsigned char)(0x7f + head);
            bad.data[2] = head == 3 ? 0 : bad.data[2];
        }
        int result = verify(fast, ours, bad, digest);
        CHECK(result != 1 && result == verify(plain, theirs, bad, digest));
    }
}

static void messages(EVP_PKEY *ours, EVP_PKEY *theirs)
{
    const char *digests[] = {NULL, "SHA1", "SHA512", "SHA3-256"};
    OSSL_LIB_CTX *libraries[] = {fast, plain};
    EVP_PKEY *keys[] = {ours, theirs};

    for (int i = 0; i < 8; i++) {
        EVP_MD_CTX *signer = EVP_MD_CTX_new(), *copy = EVP_MD_CTX_new(), *verifier = EVP_MD_CTX_new();
        int a = i & 1, b = !a;
        Bytes signature = {.len = 999};
        CHECK(EVP_DigestSignInit_ex(signer, NULL, digests[i / 2], libraries[a], NULL, keys[a], NULL) == 1);
        CHECK(EVP_DigestSignUpdate(signer, "forgotten", 9) == 1);
        CHECK(EVP_DigestSignInit_ex(signer, NULL, NULL, libraries[a], NULL, NULL, NULL) == 1);
        CHECK(EVP_DigestSignUpdate(signer, "mess", 4) == 1 && EVP_MD_CTX_copy_ex(copy, signer) == 1);
        EVP_MD_CTX_free(signer);
        CHECK(EVP_DigestSignUpdate(copy, "age", 3) == 1);
        CHECK(EVP_DigestSignFinal(copy, NULL, &signature.len) == 1);
        CHECK(EVP_DigestSignFinal(copy, signature.data, &signature.len) == 1);
        CHECK(EVP_DigestVerifyInit_ex(verifier, NULL, digests[i / 2], libraries[b], NULL, keys[b], NULL) == 1);
        CHECK(EVP_DigestVerify(verifier, signature.data, signature.len, (const void *)"message", 7) == 1);
        EVP_MD_CTX_free(copy);
        EVP_MD_CTX_free(verifier);
    }
}

/* Set in the middle of a message, which must not be lost. */
static void unknown(EVP_PKEY *ours, EVP_PKEY *theirs)
{
    unsigned deterministic = 1;
    OSSL_PARAM params[] = {OSSL_PARAM_uint("nonce-type", &deterministic), OSSL_PARAM_END};
    EVP_MD_CTX *signer = EVP_MD_CTX_new();
    EVP_PKEY_CTX *context;
    Bytes signature = {.len = 999}, digest = {.len = 32};

    CHECK(EVP_DigestSignInit_ex(signer, &context, "SHA256", fast, NULL, ours, NULL) == 1);
    CHECK(EVP_DigestSignUpdate(signer, "message", 7) == 1);
    CHECK(EVP_PKEY_CTX_set_params(context, params) == 1);
    CHECK(EVP_DigestSignFinal(signer, signature.data, &signature.len) == 1);
    CHECK(EVP_Q_digest(plain, "SHA256", NULL, "message", 7, digest.data, NULL));
    CHECK(verify(plain, theirs, signature, digest) == 1);
#if OPENSSL_VERSION_PREREQ(3, 2)
    OSSL_PARAM both[] = {params[0], OSSL_PARAM_utf8_string("digest", "SHA256", 6), OSSL_PARAM_END};
    signature.result = 1;
    CHECK(same(signature, sign(plain, theirs, both, digest, 999)));
#endif
    CHECK(EVP_MD_CTX_reset(signer));
    CHECK(EVP_DigestVerifyInit_ex(signer, &context, "SHA256", fast, NULL, ours, NULL) == 1);
    CHECK(EVP_DigestVerifyUpdate(signer, "message", 7) == 1);
    CHECK(EVP_PKEY_CTX_set_params(context, params) == 1);
    CHECK(EVP_DigestVerifyFinal(signer, signature.data, signature.len) == 1);
    EVP_MD_CTX_free(signer);
}

#if OPENSSL_VERSION_PREREQ(3, 4)
/* An algorithm that names its digest is the stock provider's, and takes a copy of our key. */
static void whole_algorithm(EVP_PKEY *ours, EVP_PKEY *theirs)
{
    EVP_SIGNATURE *algorithm = EVP_SIGNATURE_fetch(fast, "ECDSA-SHA256", NULL);
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(fast, ours, NULL);
    Bytes signature = {.len = 999}, message = pattern(50), digest = {.len = 32};

    CHECK(algorithm && EVP_PKEY_sign_message_init(context, algorithm, NULL) == 1);
    CHECK(EVP_PKEY_sign(context, signature.data, &signature.len, message.data, message.len) == 1);
    CHECK(EVP_Q_digest(plain, "SHA256", NULL, message.data, message.len, digest.data, NULL));
    CHECK(verify(plain, theirs, signature, digest) == 1);
    CHECK(EVP_PKEY_verify_message_init(context, algorithm, NULL) == 1);
    CHECK(EVP_PKEY_verify(context, signature.data, signature.len, message.data, message.len) == 1);
    EVP_PKEY_CTX_free(context);
    EVP_SIGNATURE_free(algorithm);
}
#endif

static Bytes encode(EVP_PKEY *key, int selection, const char *type)
{
    Bytes out = {.len = sizeof out.data};
    unsigned char *next = out.data;
    OSSL_ENCODER_CTX *context = OSSL_ENCODER_CTX_new_for_pkey(key, selection, type, "type-specific", NULL);
    out.result = OSSL_ENCODER_to_data(context, &next, &out.len);
    out.len = (size_t)(next - out.data);
    OSSL_ENCODER_CTX_free(context);
    return out;
}

static void encodings(EVP_PKEY *ours, EVP_PKEY *theirs)
{
    int selections[] = {EVP_PKEY_KEYPAIR, OSSL_KEYMGMT_SELECT_KEYPAIR, EVP_PKEY_KEY_PARAMETERS};
    for (int i = 0; i < 6; i++) {
        Bytes expected = encode(theirs, selections[i / 2], i & 1 ? "DER" : "PEM");
        CHECK(expected.result == 1 && same(encode(ours, selections[i / 2], i & 1 ? "DER" : "PEM"), expected));
    }
}

static void *work(void *shared)
{
    for (int i = 0; i < 25; i++) {
        EVP_PKEY *key = generate(fast);
        Bytes secret = derive(fast, key, shared, NULL, 100, 1), digest = pattern(32);
        CHECK(secret.result == 1 && same(secret, derive(fast, shared, key, NULL, 100, 1)));
        CHECK(verify(fast, shared, sign(fast, shared, NULL, digest, 999), digest) == 1);
        EVP_PKEY_free(key);
    }
    return NULL;
}

static void threads(EVP_PKEY *ours, EVP_PKEY *theirs)
{
    pthread_t workers[4];
    (void)theirs;
    for (int i = 0; i < 4; i++)
        CHECK(!pthread_create(&workers[i], NULL, work, ours));
    for (int i = 0; i < 4; i++)
        CHECK(!pthread_join(workers[i], NULL));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(EVP_PKEY *ours, EVP_PKEY *theirs);
    } cases[] = {
        {"secrets", secrets}, {"outsider", outsider}, {"signatures", signatures},
        {"damaged", damaged}, {"messages", messages}, {"unknown", unknown},
        {"encodings", encodings}, {"threads", threads},
#if OPENSSL_VERSION_PREREQ(3, 4)
        {"whole_algorithm", whole_algorithm},
#endif
        {NULL, NULL},
    };
    CHECK(argc == 4);
    group = argv[2];

    /* A context that comes and goes must not disturb another. */
    OSSL_LIB_CTX *passing = OSSL_LIB_CTX_new();
    fast = OSSL_LIB_CTX_new(), plain = OSSL_LIB_CTX_new();
    CHECK(OSSL_LIB_CTX_load_config(passing, argv[1]) && OSSL_LIB_CTX_load_config(fast, argv[1]));
    OSSL_LIB_CTX_free(passing);

    EVP_PKEY *ours = generate(fast), *theirs = copy_to(plain, ours);
    int i = 0;
    while (cases[i].name && strcmp(cases[i].name, argv[3]))
        i++;
    CHECK(cases[i].name);
    cases[i].run(ours, theirs);
    EVP_PKEY_free(ours);
    EVP_PKEY_free(theirs);
    OSSL_LIB_CTX_free(fast);
    OSSL_LIB_CTX_free(plain);
    return 0;
}
