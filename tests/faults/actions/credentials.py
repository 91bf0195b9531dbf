"""Sign-ins, tokens and passwords."""

from tests.faults.actions.choosing import Choosing, act


class CredentialActions(Choosing):
    def _limits(self):
        servers = [self._any(self.me.servers)] if self.me.servers and self._chance(0.6) else None
        return {"scope": "read" if self._chance(0.1) else "write", "serverIds": servers}

    async def add_token(self, **limits):
        """Returns its device, or None if the call failed."""
        call = await self.me.main.call("create token", "POST", "/tokens", {"name": self._name(), **limits})
        if not call.succeeded:
            return None
        return self.crowd.add_device(self.me, f"Authorization: Bearer {call.answer['token']}", token=call.answer["id"])

    async def add_spare(self):
        me = self.me
        if me.kind == "agent":
            me.spare = await self.add_token(**self._limits()) or me.spare
        else:
            await me.with_password(self._sign_in)

    async def _sign_in(self, password):
        crowd, me, body = self.crowd, self.me, {"username": self.me.name, "password": password}
        if (call := await crowd.door.call("sign in", "POST", "/auth/signin", body, other=me.id)).succeeded:
            me.spare = crowd.add_device(me, crowd.cookie())
        return call

    @act(0.5)
    async def change_password(self):
        """It signs the spare device out. The old password is then tried, and must be refused."""
        me = self.me

        def change(password):
            body = {"currentPassword": password, "newPassword": me.other_password}
            return me.main.call("change password", "PUT", "/me/password", body)

        if me.kind == "human" and (await me.with_password(change)).succeeded:
            me.swap_passwords()
            await self._sign_in(me.other_password)

    @act(2)
    async def change_spare(self):
        me, spare = self.me, self.me.spare
        if spare.signed_out:
            await self.add_spare()
        elif me.kind == "human":
            await spare.call("revoke", "POST", "/auth/signout", credential=spare.credential)
        elif self._chance(0.5):
            await me.main.call("limit", "PATCH", f"/tokens/{spare.token}", self._limits(), credential=spare.token)
        else:
            await me.main.call("revoke", "DELETE", f"/tokens/{spare.token}", credential=spare.token)
            await self.add_spare()
