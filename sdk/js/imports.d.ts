// The interfaces of wit/, as componentize-qjs hands them to the prelude.

declare module "tenter:hook/*" {
  const functions: Record<string, (...values: any[]) => any>;
  export default functions;
}
