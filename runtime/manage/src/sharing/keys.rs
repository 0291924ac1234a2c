//! cosign's keys: a private one in its encrypted file, and public ones as the base64 of their PEM.

use base64::prelude::{BASE64_STANDARD, Engine};
use crypto_secretbox::aead::{Aead, KeyInit};
use crypto_secretbox::{Nonce, XSalsa20Poly1305};
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair, KeyPair};
use rustls_pki_types::{SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer, alg_id};
use serde::Deserialize;
use webpki::RawPublicKeyEntity;

const LABELS: [&str; 2] = ["ENCRYPTED SIGSTORE PRIVATE KEY", "ENCRYPTED COSIGN PRIVATE KEY"];
/// cosign's strongest setting asks for an eighth of this.
const MAX_SCRYPT_BYTES: u64 = 1 << 30;
const NONCE_BYTES: usize = 24;
/// What cosign signs with. Its Ed25519 is the variant over a hash, which ring does not have.
const ALGORITHMS: [&dyn SignatureVerificationAlgorithm; 4] = [
    webpki::ring::ECDSA_P256_SHA256,
    webpki::ring::ECDSA_P384_SHA256,
    webpki::ring::ECDSA_P384_SHA384,
    webpki::ring::RSA_PKCS1_2048_8192_SHA256,
];

pub struct SigningKey(EcdsaKeyPair);

#[derive(Deserialize)]
struct Encrypted {
    kdf: Derivation,
    cipher: Cipher,
    ciphertext: String,
}

#[derive(Deserialize)]
struct Derivation {
    params: Costs,
    salt: String,
}

#[derive(Deserialize)]
struct Costs {
    #[serde(rename = "N")]
    rounds: u32,
    r: u16,
    p: u8,
}

#[derive(Deserialize)]
struct Cipher {
    nonce: String,
}

impl SigningKey {
    /// From the text of a `cosign.key`. The error reads on from "it".
    pub fn open(pem: &str, password: &str) -> Result<Self, &'static str> {
        let not_a_key = "is not a private key of cosign's; make one with `cosign generate-key-pair`";
        let encrypted = Encrypted::in_pem(pem).ok_or(not_a_key)?;
        let secret = encrypted.secret_for(password).ok_or(not_a_key)?;
        let nonce = decode(&encrypted.cipher.nonce).filter(|nonce| nonce.len() == NONCE_BYTES).ok_or(not_a_key)?;
        let sealed = decode(&encrypted.ciphertext).ok_or(not_a_key)?;
        let pkcs8 = XSalsa20Poly1305::new(&secret.into())
            .decrypt(Nonce::from_slice(&nonce), sealed.as_slice())
            .map_err(|_| "does not open with that password; set COSIGN_PASSWORD")?;
        EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_ASN1_SIGNING, &pkcs8, &SystemRandom::new())
            .map(Self)
            .map_err(|_| "is not a P-256 key; publish without it, and sign with `cosign sign`")
    }

    pub(super) fn sign(&self, message: &[u8]) -> Result<Vec<u8>, &'static str> {
        let signature = self.0.sign(&SystemRandom::new(), message).map_err(|_| "the system gave no random numbers")?;
        Ok(signature.as_ref().into())
    }

    pub(super) fn public_key(&self) -> String {
        let info = rustls::sign::public_key_to_spki(&alg_id::ECDSA_P256, self.0.public_key());
        BASE64_STANDARD.encode(info)
    }
}

impl Encrypted {
    fn in_pem(pem: &str) -> Option<Self> {
        let (_, rest) = LABELS.iter().find_map(|label| pem.split_once(&format!("-----BEGIN {label}-----")))?;
        let body: String = rest.split_once("-----END")?.0.split_ascii_whitespace().collect();
        serde_json::from_slice(&decode(&body)?).ok()
    }

    fn secret_for(&self, password: &str) -> Option<[u8; 32]> {
        let Costs { rounds, r, p } = self.kdf.params;
        if 128 * u64::from(rounds) * u64::from(r) > MAX_SCRYPT_BYTES {
            return None;
        }
        let mut secret = [0; 32];
        let costs = scrypt::Params::new(rounds.checked_ilog2()? as u8, r.into(), p.into(), secret.len()).ok()?;
        scrypt::scrypt(password.as_bytes(), &decode(&self.kdf.salt)?, &costs, &mut secret).ok()?;
        Some(secret)
    }
}

pub(super) fn check_public(key: &str) -> Result<(), String> {
    let info = SubjectPublicKeyInfoDer::from(decode(key).unwrap_or_default());
    let key = RawPublicKeyEntity::try_from(&info).map_err(|_| "a public key is damaged; copy it again")?;
    let fits = |algorithm: &&dyn SignatureVerificationAlgorithm| {
        key.verify_signature(*algorithm, &[], &[]) == Err(webpki::Error::InvalidSignatureForPublicKey)
    };
    if ALGORITHMS.iter().any(fits) {
        Ok(())
    } else {
        Err("a public key is not P-256, P-384 or RSA; use one that is".into())
    }
}

pub(super) fn verify(key: &str, message: &[u8], signature: &[u8]) -> bool {
    let info = SubjectPublicKeyInfoDer::from(decode(key).unwrap_or_default());
    let Ok(key) = RawPublicKeyEntity::try_from(&info) else { return false };
    ALGORITHMS.iter().any(|algorithm| key.verify_signature(*algorithm, message, signature).is_ok())
}

fn decode(text: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(text).ok()
}
